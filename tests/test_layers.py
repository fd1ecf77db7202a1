"""xsim, ANC, CKA, the probes and LEACE, on cases worked by hand and on a trained model."""

import shutil

import numpy as np
import pytest
import torch
from project import interlingua
from test_references import texts_of, values
from test_update import plain_stack

from interlingua import load
from interlingua.evaluations.erasure.leace import fit_eraser
from interlingua.evaluations.layers.measure import language_probe
from interlingua.evaluations.layers.similarity import average_neuron_correlation, linear_cka
from interlingua.evaluations.retrieval.measure import misses
from interlingua.model.positions import sinusoids


def test_the_ratio_margin_sees_past_a_hub():
    """Row 0 of `y` is near everything, and wins by cosine. With four lines, every line is a neighbour.

    The mean cosines are .5 for that row and .25 for the others, so line 1's margins are .7 / (.35 + .5) * 2 = 1.65
    and .69 / (.35 + .25) * 2 = 2.3.
    """
    cosines = np.array([[0.7, 0, 0, 0], [0.7, 0.69, 0, 0], [0.3, 0, 0.9, 0], [0.3, 0.31, 0.1, 0.89]])
    x = np.column_stack([cosines, np.sqrt(1 - (cosines**2).sum(1))]).astype(np.float32)
    found = misses({"xx": x, "yy": np.eye(4, 5, dtype=np.float32)}, dict.fromkeys(("xx", "yy"), "abcd"))["xx-yy"]
    assert (found["error"].tolist(), found["xsim"].tolist()) == ([False, True, False, False], [False] * 4)


def test_xsim_is_its_definition():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 8)).astype(np.float32) + 1
    y = x + random.normal(size=x.shape).astype(np.float32) / 2
    cosines = (x / np.linalg.norm(x, axis=1)[:, None]) @ (y / np.linalg.norm(y, axis=1)[:, None]).T
    usual = np.sort(cosines, 1)[:, -4:].mean(1), np.sort(cosines, 0)[-4:].mean(0)
    best = [
        max(np.argsort(row)[-4:], key=lambda j: row[j] / (usual[0][i] + usual[1][j])) for i, row in enumerate(cosines)
    ]
    found = misses({"xx": x, "yy": y}, dict.fromkeys(("xx", "yy"), tuple(map(str, range(300)))))["xx-yy"]
    assert found["xsim"].tolist() == [own != row for row, own in enumerate(best)] != found["error"].tolist()


def test_anc_and_cka_by_hand():
    x = np.array([[1.0, 1], [0, -2], [-1, 1]]) + 5
    y = np.array([[-2.0, 1], [0, -1], [2, 0]])
    # The first neurons correlate at -1; the second at 3 / sqrt(6 * 2).
    assert average_neuron_correlation(x, y) == pytest.approx((1 + 3 / 12**0.5) / 2)
    # y'x is [[-4, 0], [1, 3]], x'x is [[2, 0], [0, 6]] and y'y is [[8, -2], [-2, 2]].
    assert linear_cka(x, y) == pytest.approx(26 / (40 * 76) ** 0.5)
    assert (linear_cka(x, 3 * x[:, ::-1]), average_neuron_correlation(x, x[:, ::-1])) == pytest.approx((1, 0))
    assert average_neuron_correlation(x, np.ones_like(x)) == linear_cka(x, np.ones_like(x)) == 0


def test_the_language_probe_is_at_chance_where_languages_agree():
    rows = np.random.default_rng(0).normal(size=(101, 6))
    assert language_probe({"de": rows, "en": rows, "fr": rows}) == pytest.approx(1 / 3)
    assert language_probe({"de": rows, "en": rows + 9}) == 1


def test_leace_by_hand():
    """The label is the first number. The second is the label plus noise, and keeps only the noise."""
    labels, noise = np.array([-1, -1, 1, 1]), np.array([-1, 1, -1, 1])
    eraser = fit_eraser(rows := np.column_stack([labels, labels + noise]) + 3.0, labels)
    assert eraser(rows) == pytest.approx(np.column_stack([0 * labels, noise]) + 3, abs=1e-6)
    assert eraser.directions == 1


def test_after_leace_all_labels_have_one_mean():
    random = np.random.default_rng(0)
    labels = random.integers(5, size=400)
    rows = random.normal(size=(400, 12)) @ random.normal(size=(12, 12)) + random.normal(size=(5, 12))[labels]
    rows -= rows.mean(1, keepdims=True)  # as after a layer norm
    eraser = fit_eraser(rows, labels)
    assert np.array([eraser(rows)[labels == own].mean(0) - rows.mean(0) for own in range(5)]) == pytest.approx(
        0, abs=1e-5
    )
    assert eraser.directions == fit_eraser(rows, random.permutation(labels)).directions == 4


@torch.no_grad()
def test_embed_picks_a_layer(prepared, model_folder, tmp_path):
    model, lines = load(model_folder), texts_of(prepared)["de"][:3]
    language, ids = model.encoder("de").language, torch.tensor(model.ids(lines, "de")[2])
    first = language.embedding(ids).numpy() * 32**0.5 + sinusoids(len(ids), 32)
    assert model.embed(lines, "de", layer=0)[2] == pytest.approx(first.mean(0), abs=1e-5)
    assert model.embed(lines, "de", layer=1)[2] == pytest.approx(
        plain_stack(language, language.encoder, ids).mean(0), abs=1e-5
    )
    command = ["embed", model_folder, "--lang=de", "-o", tmp_path / "out.npy"]
    assert b"no layer 2, only 0 (the embeddings) to 1" in interlingua(*command, "--layer=2").stderr
    interlingua(*command, "--layer=0", stdin="\n".join(lines).encode())
    assert np.array_equal(np.load(tmp_path / "out.npy"), model.embed(lines, "de", layer=0))


def test_layers_and_erasure_in_the_workflow(project, model_folder):
    shutil.copytree(model_folder, project.folder / "trained")
    evaluations = ["bleu", "pos_probe", "retrieval", "layers"]
    project = project.but(variants=["baseline"], references=["trained"], evaluations=evaluations, decoding={"beam": 1})
    project.run()
    assert not [name for name in project.but(evaluations=[*evaluations, "erasure"]).run() if name.startswith("encode")]
    rows = [row for row in project.metrics() if row["variant"] == "trained"]

    def of(task, metric, method=""):
        return values(rows, task=task, metric=metric, method=method)

    assert of("layers", "xsim", "encoder1") == of("retrieval", "xsim") == of("erasure", "xsim", "nothing")
    assert of("layers", "pos_probe", "encoder1") == of("pos_probe", "accuracy")
    assert of("erasure", "bleu", "nothing") == pytest.approx(of("translation", "bleu"))
    de, fr = (load(model_folder).embed(texts_of(project)[lang], lang, layer=0) for lang in ("de", "fr"))
    assert of("layers", "cka", "encoder0")["fr-de"] == pytest.approx(linear_cka(de, fr))
    assert (
        of("erasure", "directions", "language")
        == of("erasure", "directions", "language_control")
        == {"en": 2, "de": 2, "fr": 2}
    )
    assert of("erasure", "bleu", "pos_by_language")["de-en"] < of("erasure", "bleu", "nothing")["de-en"] - 5
