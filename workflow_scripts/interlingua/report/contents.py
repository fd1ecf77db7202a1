"""What each kind of table holds."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import permutations, zip_longest

from interlingua.files import read_json
from interlingua.report import applications
from interlingua.report.comparison import comparison, significance
from interlingua.report.formats import Cell, Number, Table, over_seeds, with_mean
from interlingua.report.outline import Item
from interlingua.report.results import Results

Column = tuple[str, str, str]  # heading, variant, metric
PROBED = ("determiner", "profession")
MOST_MISCLASSIFIED = 50


def _scores(
    results: Results,
    title: str,
    task: str,
    dataset: str,
    first: str,
    subjects: Sequence[str],
    columns: Sequence[Column],
) -> Table:
    """A row for each subject, then their mean. Missing cells stay out of it."""
    digits = 2 if task == "translation" else 3
    cells: list[list[Cell]] = [[*subjects, "Mean"]]
    for _, variant, metric in columns:
        found = [results.by_seed(variant, task, dataset, subject, metric) for subject in subjects]
        cells.append(with_mean(found, digits))
    return Table(
        title, [first, *(heading for heading, _, _ in columns)], [list(row) for row in zip(*cells, strict=True)]
    )


def _bleu(results: Results, item: Item) -> Table:
    (variant,) = item.variants
    columns = [("BLEU", variant, "bleu"), ("chrF", variant, "chrf"), ("Tokenised BLEU", variant, "bleu_tokenized")]
    title = f"Translation of {item.dataset} by {variant}"
    table = _scores(
        results, title, "translation", item.dataset, "Direction", results.outline.directions[item.dataset], columns
    )
    for details in results.details(variant, item.scores[0])[:1]:
        table.notes += [
            f"{name}: {details['signatures'][name.lower()].replace('|', ', ')}." for name in ("BLEU", "chrF")
        ]
    return table


def _translation(results: Results, item: Item) -> Table:
    columns = [(variant, variant, "bleu") for variant in item.variants]
    directions = results.outline.directions[item.dataset]
    return _scores(results, f"BLEU on {item.dataset}", "translation", item.dataset, "Direction", directions, columns)


def _examples(results: Results, item: Item) -> Table:
    details = results.details(item.variants[0], item.scores[0])[0]
    examples = {d: details["examples"].get(d, {}) for d in results.outline.directions[item.dataset]}
    originals = {
        lang: example.get(key)
        for direction, example in examples.items()
        for lang, key in zip(direction.split("-"), ("source", "reference"), strict=True)
        if example
    }
    rows: list[list[Cell]] = [[f"{lang} (original)", text] for lang, text in originals.items()]
    rows += [[direction, example.get("translation")] for direction, example in examples.items()]
    return Table(
        f"Line {details['example_line']} of {item.dataset}, translated by {item.variants[0]}",
        ["Direction", "Text"],
        rows,
    )


def _xnli(results: Results, item: Item) -> Table:
    (variant,) = item.variants
    columns = [("Accuracy", variant, "accuracy")]
    table = _scores(
        results, f"XNLI accuracy of {variant}", "xnli", "xnli", "Language", results.outline.languages, columns
    )
    details = results.details(variant, "xnli")[0]
    table.notes.append(
        f"Trained on {details['train_pairs']:,} English pairs of {details['train_file']}. Chance is 0.333."
    )
    return table


def _pos(results: Results, item: Item) -> Table:
    columns = [
        *((variant, variant, "accuracy") for variant in item.variants),
        ("Majority tag", item.variants[0], "majority"),
    ]
    title = f"Agreement of the POS heads with the tagger on {item.dataset}"
    return _scores(results, title, "pos", item.dataset, "Language", results.outline.languages, columns)


def _pos_probe(results: Results, item: Item) -> Table:
    columns = [(variant, variant, "accuracy") for variant in item.variants]
    title = f"Agreement of a linear probe on the frozen encoder with the tagger on {item.dataset}"
    return _scores(results, title, "pos_probe", item.dataset, "Language", results.outline.languages, columns)


def _retrieval(results: Results, item: Item) -> Table:
    directions = [f"{source}-{target}" for source, target in permutations(results.outline.languages, 2)]
    columns = [(variant, variant, "error") for variant in item.variants]
    return _scores(
        results, f"Retrieval error on {item.dataset}", "retrieval", item.dataset, "Direction", directions, columns
    )


def _gender(results: Results, item: Item) -> Table:
    repeats = filter(None, results.distinct("gender", "repeat"))
    lines = [(f"Split {repeat}", "accuracy", repeat) for repeat in repeats]
    lines += [
        ("Mean", "accuracy", ""),
        ("Twins together", "accuracy_grouped", ""),
        ("Shuffled labels", "accuracy_shuffled", ""),
        ("Majority class", "majority", ""),
    ]
    rows: list[list[Cell]] = [
        [
            subject,
            label,
            *(
                over_seeds(results.by_seed(v, "gender", "winomt", subject, metric, repeat).values(), 3)
                for v in item.variants
            ),
        ]
        for subject in PROBED
        for label, metric, repeat in lines
    ]
    note = "Twins are sentences that differ only in the pronoun; the thesis's random splits part them."
    return Table("Accuracy of the gender probe", ["Word", "Test", *item.variants], rows, [note])


def _misclassified(results: Results, item: Item) -> Table:
    columns = []
    for variant in item.variants:
        errors = sum(
            (Counter(details["misclassified"][item.kind]) for details in results.details(variant, "gender")), Counter()
        )
        ranked = sorted(errors.items(), key=lambda entry: (-entry[1], entry[0]))[:MOST_MISCLASSIFIED]
        columns.append([f"{profession} ({count})" for profession, count in ranked])
    rows: list[list[Cell]] = [[Number(rank, 0), *names] for rank, names in enumerate(zip_longest(*columns), 1)]
    title = f"Professions whose gender is most often misread from the {item.kind}'s vector"
    note = "In brackets: errors over all random splits."
    return Table(title, ["Rank", *item.variants], rows or [[None] * (1 + len(columns))], [note])


def _cleaning(results: Results, item: Item) -> Table:
    counts = read_json(results.layout.cleaning)
    rows: list[list[Cell]] = [[v if isinstance(v, str) else Number(v, 0) for v in entry.values()] for entry in counts]
    note = "Overlap: either side is in a validation, test or reserved set, whatever its case and punctuation."
    return Table(
        "Sentence pairs read, dropped and kept", [key.replace("_", " ").capitalize() for key in counts[0]], rows, [note]
    )


def _taggers(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = [
        [row.subject, row.dataset, Number(row.value, 3)] for row in results.outside if row.task != "sts"
    ]
    return Table("Accuracy of the trained taggers, on Moses tokens", ["Language", "Treebank", "Accuracy"], rows)


_BUILDERS: dict[str, Callable[[Results, Item], Table]] = {
    "comparison": comparison,
    "significance": significance,
    "pos_probe": _pos_probe,
    "bleu": _bleu,
    "examples": _examples,
    "xnli": _xnli,
    "gender": _gender,
    "determiner": _misclassified,
    "profession": _misclassified,
    "translation": _translation,
    "pos": _pos,
    "retrieval": _retrieval,
    "cleaning": _cleaning,
    "taggers": _taggers,
    "sts": applications.sts,
    "sts_snapshots": applications.sts_snapshots,
    "mining": applications.mining,
    "extraction": applications.extraction,
    "online_selection": applications.online_selection,
    "online_bleu": applications.online_bleu,
    "expansion": applications.expansion,
}


def build(results: Results, name: str) -> Table:
    item = results.outline.tables[name]
    table = _BUILDERS[item.kind](results, item)
    if any(isinstance(cell, Number) and cell.deviation is not None for row in table.rows for cell in row):
        table.notes.append(f"Mean ± standard deviation over {len(results.outline.seeds)} training seeds.")
    table.notes += [
        f"{problem.capitalize()}: {variant}, seed {seed}."
        for (variant, seed), problem in problems(results, item).items()
    ]
    return table


def problems(results: Results, item: Item) -> dict[tuple[str, int], str]:
    return {
        (v, seed): problem
        for (v, seed, name), problem in results.problems.items()
        if v in item.variants and name in item.scores
    }
