"""The reranker's learners. scikit-learn fits them; plain arrays store them, so no pickle ties them to its version."""

from collections.abc import Mapping

import numpy as np

Arrays = Mapping[str, np.ndarray]

LEARNERS = ("svm", "trees", "mlp")
SVM_ROWS = 8000  # its cost grows with the square
TREE_DEPTH = 4


def fit_learner(name: str, features: np.ndarray, labels: np.ndarray, seed: int) -> tuple[dict[str, np.ndarray], object]:
    """The arrays, and the fitted estimator. The features must be standardised."""
    from sklearn.ensemble import GradientBoostingClassifier
    from sklearn.neural_network import MLPClassifier
    from sklearn.svm import SVC

    if name == "svm":
        rows = np.random.default_rng(seed).permutation(len(labels))[:SVM_ROWS]
        svm = SVC(gamma="auto").fit(features[rows], labels[rows])
        return {"support": svm.support_vectors_, "weights": svm.dual_coef_[0]}, svm
    if name == "mlp":
        mlp = MLPClassifier((32,), alpha=0.01, max_iter=2000, tol=1e-3, random_state=seed).fit(features, labels)
        return {"hidden": mlp.coefs_[0], "bias": mlp.intercepts_[0], "output": mlp.coefs_[1][:, 0]}, mlp
    boosted = GradientBoostingClassifier(max_depth=TREE_DEPTH, max_features=0.5, random_state=seed).fit(
        features, labels
    )
    trees = [estimator.tree_ for estimator in boosted.estimators_[:, 0]]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.concatenate([np.stack([tree.children_left, tree.children_right], 1) for tree in trees])
    # A leaf leads to itself, so every row can take the same number of steps.
    children = np.where(children < 0, np.arange(len(children))[:, None], children + roots.repeat(sizes)[:, None])
    arrays = {
        "roots": roots,
        "children": children,
        "feature": np.concatenate([tree.feature.clip(0) for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "value": boosted.learning_rate * np.concatenate([tree.value[:, 0, 0] for tree in trees]),
    }
    return arrays, boosted


def score(name: str, arrays: Arrays, features: np.ndarray) -> np.ndarray:
    """The estimator's decision function, less its constant."""
    if name == "svm":
        support = arrays["support"]
        distances = np.vecdot(features, features)[:, None] - 2 * features @ support.T + np.vecdot(support, support)
        return np.exp(-distances / features.shape[1]) @ arrays["weights"]
    if name == "mlp":
        return np.maximum(0, features @ arrays["hidden"] + arrays["bias"]) @ arrays["output"]
    nodes = np.tile(arrays["roots"], (len(features), 1))
    for _ in range(TREE_DEPTH):
        right = np.take_along_axis(features, arrays["feature"][nodes], 1) > arrays["threshold"][nodes]
        nodes = arrays["children"][nodes, right.astype(int)]
    return arrays["value"][nodes].sum(1)
