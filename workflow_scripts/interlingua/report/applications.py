"""The tables of the slides' applications."""

from itertools import product

from interlingua.report.formats import Cell, Number, Table, over_seeds, with_mean
from interlingua.report.outline import Item
from interlingua.report.results import Results

PRF = ("precision", "recall", "f1")
CORRELATIONS = ("pearson", "spearman")


def _cell(results: Results, *key: str, method: str = "", step: str = "", digits: int = 3) -> Cell:
    variant, task, dataset, subject, metric = key
    return over_seeds(results.by_seed(variant, task, dataset, subject, metric, "", method, step).values(), digits)


def _across(results: Results, variant: str, task: str, metric: str, method: str = "", step: str = "") -> list[Cell]:
    """A cell for each of the task's subjects, then their mean."""
    dataset, subjects = results.distinct(task, "dataset")[0], results.distinct(task, "subject")
    return with_mean([results.by_seed(variant, task, dataset, own, metric, "", method, step) for own in subjects], 3)


def _details(results: Results, item: Item, key: str) -> dict[str, list[int]]:
    return next(details[key] for variant in item.variants for details in results.details(variant, item.scores[0]))


def sts(results: Results, item: Item) -> Table:
    tracks = results.distinct("sts", "subject")
    outside = {(row.method, row.metric, row.subject): {0: row.value} for row in results.outside}
    rows: list[list[Cell]] = []
    for metric in CORRELATIONS:
        for method, label in (("", "{}"), ("embeddings", "{}, word embeddings")):
            rows += [
                [metric.capitalize(), label.format(v), *_across(results, v, "sts", metric, method)]
                for v in item.variants
            ]
        for name in results.outline.encoders:
            rows.append(
                [metric.capitalize(), name, *with_mean([outside.get((name, metric, t), {}) for t in tracks], 3)]
            )
    sizes = _details(results, item, "sizes")
    counts = ", ".join(f"{track} {used} ({seen})" for track, (used, seen) in sizes.items())
    note = f"Pairs scored, and in brackets those left out because training saw a sentence: {counts}."
    title = f"Correlation of cosines with the gold scores of {results.distinct('sts', 'dataset')[0]}"
    return Table(title, ["Measure", "Vectors", *tracks, "Mean"], rows, [note])


def snapshot_steps(results: Results, variant: str) -> list[str]:
    return sorted(filter(None, results.distinct("sts", "step", variant=variant)), key=int)


def sts_by_step(results: Results, variant: str, step: str) -> list[Cell]:
    return _across(results, variant, "sts", "pearson", step=step)


def sts_snapshots(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = [
        [variant, Number(int(step), 0), *sts_by_step(results, variant, step)]
        for variant in item.variants
        for step in snapshot_steps(results, variant)
    ]
    return Table(
        "Pearson correlation through training", ["Variant", "Update", *results.distinct("sts", "subject"), "Mean"], rows
    )


def mining(results: Results, item: Item) -> Table:
    dataset = results.distinct("mining", "dataset")[0]
    rows: list[list[Cell]] = [
        [
            pair,
            variant,
            *(_cell(results, variant, "mining", dataset, pair, metric) for metric in (*PRF, "threshold")),
            _cell(results, variant, "mining", dataset, pair, "f1", method="default_threshold"),
        ]
        for pair, variant in product(results.distinct("mining", "subject"), item.variants)
    ]
    notes = ["The threshold is tuned on a development set; the default is that of `interlingua mine`."]
    notes += [
        f"{pair}: {gold:,} pairs among {a:,} and {b:,} sentences."
        for pair, (a, b, gold) in _details(results, item, "sets").items()
    ]
    header = ["Pair", "Variant", "Precision", "Recall", "F1", "Threshold", "F1, default"]
    return Table(f"Mining {dataset} by ratio margin", header, rows, notes)


def extraction(results: Results, item: Item) -> Table:
    dataset, subjects = results.distinct("extraction", "dataset")[0], results.distinct("extraction", "subject")
    columns = list(product(subjects, PRF))
    rows: list[list[Cell]] = [
        [variant, method, *(_cell(results, variant, "extraction", dataset, *own, method=method) for own in columns)]
        for variant, method in product(item.variants, filter(None, results.distinct("extraction", "method")))
    ]
    header = ["Variant", "Classifier", *(f"{subject} {'F1' if m == 'f1' else m[0].upper()}" for subject, m in columns)]
    note = "Gold pairs against as many random ones, which is far easier than mining. Features: spelling and length."
    return Table(f"Balanced classification of {dataset}'s pairs", header, rows, [note])


def online_selection(results: Results, item: Item) -> Table:
    pair = results.distinct("online", "subject", dataset="known")[0]
    rows: list[list[Cell]] = [
        [
            variant,
            Number(int(epoch), 0),
            _cell(results, variant, "online", "documents", pair, "accepted", step=epoch, digits=0),
            *(_cell(results, variant, "online", "known", pair, metric, step=epoch) for metric in PRF[:2]),
        ]
        for variant, epoch in product(item.variants, results.distinct("online", "step", dataset="known"))
    ]
    note = "Precision and recall are measured after the epoch, on other documents, whose pairs are known."
    return Table(
        f"On-line training, {pair}: pairs accepted",
        ["Variant", "Epoch", "Accepted", "Precision", "Recall"],
        rows,
        [note],
    )


def online_bleu(results: Results, item: Item) -> Table:
    tests, directions = (results.distinct("online", field, metric="bleu") for field in ("dataset", "subject"))
    rows: list[list[Cell]] = [
        [
            variant,
            test,
            direction,
            *(
                _cell(results, variant, "online", test, direction, "bleu", method=own, digits=2)
                for own in ("before", "")
            ),
        ]
        for variant, test, direction in product(item.variants, tests, directions)
    ]
    header = ["Variant", "Test set", "Direction", "Before", "After"]
    return Table("On-line training: BLEU", header, rows or [[None] * len(header)])


def expansion(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = []
    for variant in item.variants:
        for method in results.distinct("expansion", "method"):
            *first, mean = _across(results, variant, "expansion", "p1", method)
            rows.append(
                [variant, method or "reranker", *first, mean, _across(results, variant, "expansion", "p5", method)[-1]]
            )
        rows.append([variant, "coverage", *_across(results, variant, "expansion", "coverage"), None])
    counts = ", ".join(f"{direction} {size:,}" for direction, size in _details(results, item, "sizes").items())
    notes = [
        f"Of all test words with a translation other than themselves, so a copy is never right: {counts}.",
        "For a word that the model does not know, all methods but copy and edit give its cognates, as `expand` does.",
        "Coverage is the share for which the model knows the word and a right translation.",
        "The reranker is the learner that was best on a held-out part of the training lexicon.",
    ]
    header = ["Variant", "Method", *results.distinct("expansion", "subject"), "Mean P@1", "Mean P@5"]
    return Table(f"Query expansion: P@1 on {results.distinct('expansion', 'dataset')[0]}", header, rows, notes)
