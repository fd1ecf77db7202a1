"""One job translates from one language into all others, and repeats no translation that it has finished."""

from collections import Counter

import pytest
from matplotlib.figure import Figure
from project import Project, contents

from interlingua import load
from interlingua.files import read_lines, write_json
from interlingua.report.results import Results
from interlingua.subjects.ours import OurModel

FIFTY = """en af ar az be bg bn ca cs cy da de el eo es et eu fa fi fr ga gl he hi hr hu hy id is it ja ka kk ko lt lv
mk ms nl pl pt ro ru sk sl sv th tr uk zh""".split()  # noqa: SIM905
FOLDER = "results/tiny/translations/baseline/seed1/synthetic"


def test_fifty_languages_take_under_a_thousand_jobs(tmp_path):
    (tmp_path / "corpus.tsv").touch()
    project = Project(
        tmp_path,
        languages=FIFTY,
        corpora=[{"languages": ["en", lang], "files": ["corpus.tsv"]} for lang in FIFTY[1:]],
        directions=[own for lang in FIFTY[1:] for own in (f"en-{lang}", f"{lang}-en")],
        variants=["baseline", "aligned"],
        seeds=[1, 2, 3],
        evaluations=["bleu", "retrieval", "umap"],
    )
    jobs = project.run(dry=True)
    assert len(jobs) <= 1000
    rules = Counter(name.split(".")[0] for name in jobs)
    assert (rules["train"], rules["translate"]) == (6, 6 * 50)
    assert len(project.experiment.graph.steps["score_bleu.aligned.seed3.synthetic"].directions) == 50 * 49


@pytest.fixture(scope="module")
def _centric(tmp_path_factory):
    project = Project.create(
        tmp_path_factory.mktemp("centric"),
        variants=["baseline"],
        directions=["en-de", "de-en", "en-fr", "fr-en"],
        evaluations=["bleu", "retrieval"],
        decoding={"beam": 1},
        training={"validate_every": 30},
        stopping={"max_updates": 60},
        compute={"precision": "fp32"},
    )
    project.run("models")
    return project


@pytest.fixture
def centric(_centric, tmp_path):
    return _centric.copy(tmp_path / "centric")


class Calls(list):
    most = None


@pytest.fixture
def calls(monkeypatch):
    """The directions that are translated. The job is killed once there are `most`."""
    found, real = Calls(), OurModel.translate_both

    def translate(self, lines, source, target, **options):
        if len(found) == found.most:
            raise KeyboardInterrupt
        found.append(f"{source}-{target}")
        return real(self, lines, source, target, **options)

    monkeypatch.setattr(OurModel, "translate_both", translate)
    return found


def test_one_file_is_translated_alone_and_once(centric, calls):
    file = f"{FOLDER}/de-fr.txt"
    assert centric.run(file) == ["translate.baseline.seed1.synthetic.de"]
    assert (centric.run(file), calls) == ([], ["de-fr"])
    centric.run(file, forced=[file])
    centric.but(decoding={"beam": 2}).run(file)
    assert calls == ["de-fr"] * 3
    calls.clear()
    centric.but(decoding={"beam": 2}).run("bleu")
    assert Counter(calls) == {"en-de": 2, "en-fr": 2, "de-en": 1, "fr-en": 1, "fr-de": 1}
    assert not (centric.layout.root / "set-aside").exists()


def test_a_killed_job_keeps_what_it_finished(centric, calls):
    calls.most = 3
    with pytest.raises(KeyboardInterrupt):
        centric.run("bleu")
    calls.most = None
    centric.run("bleu")
    assert len(calls) == 6 + 2
    assert centric.run("bleu") == []


def test_only_a_deleted_or_edited_file_is_made_again(centric, calls):
    centric.run()
    assert centric.run() == []
    before = contents(centric.folder / FOLDER)
    model, german = (
        load(centric.layout.model("baseline", 1)),
        list(read_lines(centric.layout.references("synthetic", "de"))),
    )
    pivoted = model.translate(model.translate(german, "de", "en", beam=1), "en", "fr", beam=1)
    assert list(read_lines(centric.folder / FOLDER / "pivot/de-fr.txt")) == pivoted
    marks = {(row["task"], row["subject"]) for row in centric.metrics() if row["supervision"] == "zero-shot"}
    assert marks == {(task, own) for task in ("translation", "retrieval") for own in ("de-fr", "fr-de")}

    calls.clear()
    (centric.folder / FOLDER / "fr-de.txt").unlink()
    (centric.folder / FOLDER / "pivot/de-fr.txt").unlink()
    (centric.folder / FOLDER / "de-en.txt").write_text("mine\n")
    centric.run("bleu")
    assert (sorted(calls), contents(centric.folder / FOLDER)) == (["de-en", "en-fr", "fr-de"], before)
    assert list(contents(centric.layout.root / "set-aside").values()) == [b"mine\n"]


def test_testing_more_directions_translates_only_those(centric, calls):
    centric.but(bleu={"zero_shot": "none"}).run("bleu")
    assert len(calls) == 4
    centric.but(bleu={"zero_shot": ["fr-de"]}).run("bleu")
    assert calls[4:] == ["fr-de", "en-de"]


def test_each_pairs_panel_has_its_two_directions_losses(tmp_path):
    project = Project(tmp_path, variants=["baseline"])
    losses = {"de-en": (5, 4), "en-de": (7, 6), "fr-en": (9, 8), "de-de": (2, 1)}
    history = [
        {"update": update, "directions": {name: {"translation": own[n]} for name, own in losses.items()}}
        for n, update in enumerate((10, 20))
    ]
    write_json(project.layout.model("baseline", 1) / "model.json", {"training": {"history": history}})
    item, figure = project.experiment.graph.steps["figure.learning_curves_by_pair"].item, Figure()
    item.make(figure.subplots(), Results(project.layout, item.selection([1])), item)
    drawn = {
        (panel.get_title(), line.get_linestyle()): line.get_xydata().tolist()
        for panel in figure.axes
        for line in panel.lines
        if len(line.get_xdata())
    }
    assert drawn == {
        ("de-en", "-"): [[10, 5], [20, 4]],
        ("de-en", "--"): [[10, 7], [20, 6]],
        ("en-fr", "--"): [[10, 9], [20, 8]],
    }
