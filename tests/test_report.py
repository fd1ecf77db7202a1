import csv
import io
import re
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from project import Project

from interlingua.report.formats import Number, Table, to_csv, to_markdown
from interlingua.report.latex import to_latex
from interlingua.report.results import Results
from interlingua.report.tables import build
from interlingua.scores import Score, Scores, write_scores

AWKWARD = [
    "</script>",
    "50% & $_",
    "a|b",
    "=1+1",
    "[x](y) *z* `c` _d_",
    "\\input{x} ^~#",
    "-- 🙂 Ж « ß » ĳ ŋ",
    "@SUM(A1)",
    "&amp;",
]
TABLE = Table(
    "A_b & c", ["Text", "Score"], [[text, Number(-1.5, 1)] for text in AWKWARD] + [["x", None]], ["100% a note"]
)


def test_text_stays_text_in_markdown():
    tokens = MarkdownIt().enable("table").parse(to_markdown(TABLE))
    cells = [token.children for before, token in pairwise(tokens) if before.type == "td_open"]
    assert [[(part.type, part.content) for part in cell] for cell in cells[:-2:2]] == [
        [("text", text)] for text in AWKWARD
    ]


def test_text_stays_text_in_csv_and_numbers_stay_numbers():
    rows = list(csv.reader(io.StringIO(to_csv(TABLE))))[1:-1]
    assert [text.removeprefix("'") for text, _ in rows] == AWKWARD
    assert not any(text.startswith(tuple("=+-@")) for text, _ in rows)
    assert {score for _, score in rows} == {"-1.5"}


def test_latex_compiles_whatever_the_text(compile_latex):
    characters = [["".join(map(chr, range(start, start + 32))), Number(1, 1, 0.5)] for start in range(32, 0x180, 32)]
    assert compile_latex(to_latex(TABLE, "a_b") + to_latex(Table("t", ["a", "b"], characters), "c"))


def test_other_scripts_stay_text_under_an_engine_that_can_set_them(compile_latex):
    body = to_latex(Table("t", ["a"], [["中 50%"]]), "t")
    assert "Missing character: There is no 中" in compile_latex(body, "lualatex")  # the test's font is Latin
    assert "Missing character" not in compile_latex(body)


@pytest.mark.parametrize("seeds", [False, True])
def test_wide_and_long_tables_fit_on_a4(compile_latex, seeds):
    value, interval = Number(25.123, 2, 0.25 if seeds else None, True, True), "[-10.123, -10.456]"
    header = ["Measure", "Variant", "Value", "Test items", "Difference", "Paired test items", "Seeds", "Significant"]
    row = ["XNLI, drop from English", "pos_individual", value, interval, value, interval, interval * seeds or None]
    tables = [
        Table("comparison", header, [[*row, "better: test items, seeds"]] * 40, ["A note. " * 60]),
        Table("matrix", ["From", *(f"l{n}" for n in range(30))], [[f"zh_{n}", *[value] * 30] for n in range(30)]),
        Table(
            "examples", ["Direction", "Text"], [["en-zh", "我喜欢猫。" * 12], ["en-de", "Ein langer Satz. " * 30]] * 12
        ),
    ]
    body = "".join(to_latex(table, table.title) for table in tables)
    assert body.count("25.12") == 40 * 2 + 30 * 30
    assert re.findall("Overfull.*|Float too large.*", compile_latex(body)) == []


def test_seeds_give_a_deviation_and_a_missing_cell_stays_out_of_the_mean(tmp_path):
    project = Project(tmp_path, seeds=[1, 2], variants=["baseline"])
    item = project.experiment.graph.steps["table.table08"].item
    for seed, accuracies in ((1, {"en": 0.5, "de": 0.3}), (2, {"en": 0.7, "de": 0.5})):
        rows = [Score("xnli", "xnli", lang, "accuracy", value) for lang, value in accuracies.items()]
        write_scores(
            project.layout.scores("baseline", seed, "xnli"),
            Scores(rows, {"train_pairs": 1, "train_file": "f"}, "data"),
        )
    table = build(Results(project.layout, item.selection([1, 2])), item)
    assert table.texts == [["en", "0.600 ± 0.141"], ["de", "0.400 ± 0.141"], ["fr", "–"], ["Mean", "0.500 ± 0.141"]]
    assert to_csv(table).splitlines()[:2] == ["Language,Accuracy,Accuracy sd", "en,0.600,0.141"]
