"""A user's own evaluation, as the manual shows it; and several experiments side by side."""

import csv
import re

import numpy as np
import pytest
from project import ROOT, interlingua, rules_of
from test_references import values

from interlingua import load
from interlingua.errors import UserError
from interlingua.files import read_lines


def table(path):
    with path.open() as file:
        return {(row["Measure"], row["Variant"]): row for row in csv.DictReader(file)}


def test_the_manuals_evaluation_runs_and_runs_again_after_an_edit(pair):
    code = re.search(r"```python\n(# closeness\.py.*?)```", (ROOT / "docs/measuring.md").read_text(), re.DOTALL)[1]
    assert len(code.splitlines()) < 25
    (file := pair.folder / "closeness.py").write_text(code)
    project = pair.but(evaluations=["bleu", "closeness.py"])
    assert "train" not in rules_of(project.run())
    de, en = (list(read_lines(project.layout.references("t", lang))) for lang in ("de", "en"))
    distance = 1 - load(project.layout.model("aligned", 1)).similarity(de, en, ("de", "en")).mean()
    found = values(project.metrics(), variant="aligned", task="closeness", metric="cosine_distance")
    assert found["de-en"] == pytest.approx(distance, abs=1e-6)
    row = table(project.layout.table("comparison", "csv"))["cosine_distance, closeness, t", "aligned"]
    assert row["Significant"].startswith("better" if float(row["Difference"]) < 0 else "worse")
    assert "closeness on t" in project.layout.report.read_text()

    assert project.run(dry=True) == []
    file.write_text("def evaluate(model, test):\n    yield 'de', 'lines', len(test.lines['de'])\n")
    assert "score_own" in rules_of(project.run())
    assert values(project.metrics(), task="closeness") == {"de": 20}
    row = table(project.layout.table("comparison", "csv"))["lines, closeness, t", "aligned"]
    assert row["Test items"] == row["Significant"] == "–"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("yield 1 / 0", r"mine.py, line 2: ZeroDivisionError"),
        ("yield 'de', 'm', [1, 2]", "one for each of 20 lines"),
        ("yield 'de', 'a\\tb', 1", "without tabs"),
        ("yield 'de', 'm', float('nan')", "not finite"),
        ("yield from [('de', 'm', 1)] * 2", "only once"),
        ("yield 0.5", "a subject, a metric and a value"),
        ("yield (", "mine.py: SyntaxError"),
    ],
)
def test_a_mistake_in_it_is_named(pair, body, message):
    (pair.folder / "mine.py").write_text(f"def evaluate(model, test):\n    {body}\n")
    with pytest.raises(UserError, match=message):
        pair.but(evaluations=["mine.py"]).run()


def test_compare_pairs_only_scores_of_the_same_test_data(pair):
    pair.but(experiment="again", variants=["baseline"], seeds=[2]).run()
    pair.but(experiment="other", variants=["baseline"], tests=[{"name": "t", "files": "u.{lang}"}]).run()
    command = ["compare", "results/tiny", "results/again", "results/other", "-o", "both"]
    done = interlingua(*command, cwd=pair.folder)
    assert done.returncode == 0, done.stderr.decode()
    rows, alone = table(pair.folder / "both/tables/comparison.csv"), table(pair.layout.table("comparison", "csv"))
    assert rows["chrF, t", "tiny/aligned"] == alone["chrF, t", "aligned"] | {"Variant": "tiny/aligned"}
    first, again, other = (rows["chrF, t", f"{own}/baseline"] for own in ("tiny", "again", "other"))
    assert float(again["Difference"]) == pytest.approx(float(again["Value"]) - float(first["Value"]), abs=0.011)
    assert (bool(other["Value"]), other["Difference"], other["Significant"]) == (True, "–", "–")
    with (pair.folder / "both/metrics.tsv").open() as file:
        found = values(csv.DictReader(file, delimiter="\t"), variant="again/baseline", seed="2", metric="chrf")
    assert np.mean(list(found.values())) == pytest.approx(float(again["Value"]), abs=0.006)
    assert "other/baseline" in (pair.folder / "both/report.html").read_text()

    assert b"holds other files" in interlingua(*command[:-1], "results/tiny", cwd=pair.folder).stderr
    assert b"has no results" in interlingua("compare", "results", "-o", "x", cwd=pair.folder).stderr
    pair.layout.scores("baseline", 1, "bleu.t").write_text("{}")
    assert b"has changed since" in interlingua(*command, cwd=pair.folder).stderr
