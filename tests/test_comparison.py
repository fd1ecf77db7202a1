import random
from unittest.mock import ANY

import numpy as np
import pytest
from project import Project
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest
from scipy import stats

from interlingua.evaluations.bleu.measure import Scorer
from interlingua.evaluations.bootstrap import resampled_share
from interlingua.report import summary
from interlingua.report.comparison import Estimate, findings, over_items, over_trainings, p_value
from interlingua.report.formats import to_markdown
from interlingua.report.results import Results
from interlingua.report.tables import build
from interlingua.scores import Score, Scores, read_scores, write_scores


def test_the_paired_bootstrap_is_sacrebleus():
    rng = random.Random(1)
    references = [" ".join(rng.choices(["the", "cat", "sat", "on", "a", "mat", "and", "ran"], k=9)) for _ in range(80)]
    systems = [
        [" ".join("x" if rng.random() < noise else word for word in line.split()) for line in references]
        for noise in (0.2, 0.22)
    ]
    _, expected = PairedTest(
        list(enumerate(systems)), {"bleu": BLEU(), "chrf": CHRF()}, [references], test_type="bs", n_samples=1000
    )()
    scored = [Scorer(references, references)(system, system, "") for system in systems]
    for ours, theirs in (("bleu", "BLEU"), ("chrf", "chrF2")):
        first, second = (Estimate({1: scores[ours]}, np.array(resamples[ours])) for scores, resamples in scored)
        assert 0.002 < p_value(second, first) == pytest.approx(expected[theirs][1].p_value, abs=0.0011)
        assert p_value(first, first) == 1


def test_the_intervals_are_the_textbooks():
    assert over_items(np.array(resampled_share(np.arange(400) % 2))) == pytest.approx((0.451, 0.549), abs=0.006)
    assert over_trainings([0.1, 0.5, 0.2]) == pytest.approx(
        tuple(stats.ttest_1samp([0.1, 0.5, 0.2], 0).confidence_interval())
    )
    assert over_trainings([0.1]) is None


def test_the_comparison_names_the_noise_that_a_difference_exceeds(tmp_path):
    project = Project(tmp_path, seeds=[1, 2], variants=["aligned", "baseline", "pos_shared"], evaluations=["xnli"])
    item = project.experiment.graph.steps["table.comparison"].item
    right = {"baseline": (200, 220), "aligned": (260, 281), "pos_shared": (130, 230)}
    for variant, counts in right.items():
        for seed, count in enumerate(counts, 1):
            outcomes = {"en": np.arange(400) < count, "de": np.arange(400) < count - 40}
            rows = [Score("xnli", "xnli", lang, "accuracy", own.mean()) for lang, own in outcomes.items()]
            resamples = {"accuracy": {lang: resampled_share(own) for lang, own in outcomes.items()}}
            write_scores(project.layout.scores(variant, seed, "xnli"), Scores(rows, {"resamples": resamples}, "a"))
    table = {(row[0], row[1]): row for row in build(Results(project.layout, item.selection([1, 2])), item).texts}
    assert [table["XNLI", variant][-1] for variant in right] == ["–", "better: test items, seeds", "worse: test items"]
    assert table["XNLI", "pos_shared"][4] == "-0.075"
    assert table["XNLI, drop from English", "baseline"][2] == "0.100 ± 0.000"

    results = Results(project.layout, item.selection([1, 2]))
    assert list(summary.sentences(results, item, findings(results, item))) == [
        "aligned is best at XNLI, by more than noise.",
        ANY,
        "Against baseline, aligned is better at XNLI.",
        "Noise means other test sentences, and training again, judged from 2 seeds.",
    ]
    assert "| XNLI | 0.475 ± 0.035 | **0.626 ± 0.037** | 0.400 ± 0.177 |" in to_markdown(summary.summary(results, item))
    assert "ender" not in " ".join(build(results, item).notes)

    for seed in (1, 2):
        path = project.layout.scores("pos_shared", seed, "xnli")
        write_scores(path, read_scores(path)._replace(test_data="b"))
    other = build(Results(project.layout, item.selection([1, 2])), item)
    assert {row[1] for row in other.rows} == {"baseline", "aligned"}
    assert "Scored on other test data, and left out: pos_shared, seed 1." in other.notes


def test_a_tiny_difference_has_the_digits_that_show_its_verdict(tmp_path):
    project = Project(tmp_path, variants=["baseline", "aligned"], evaluations=["pos_probe"])
    item = project.experiment.graph.steps["table.comparison"].item
    for variant, low, high in (("baseline", 0.999, 0.999), ("aligned", 0.99904, 0.99944)):
        rows = [Score("pos_probe", "synthetic", "en", "accuracy", (low + high) / 2)]
        resamples = {"accuracy": {"en": [low, high] * 50}}
        write_scores(project.layout.scores(variant, 1, item.scores[0]), Scores(rows, {"resamples": resamples}, "a"))
    results = Results(project.layout, item.selection([1]))
    assert build(results, item).texts[1][4:] == ["0.00024", "[0.00004, 0.00044]", "–", "better: test items"]
    assert summary.summary(results, item).texts == [["POS probe, synthetic", "0.9990", "0.9992"]]
