"""Figures published in Sánchez Martínez (2021) and España-Bonet (2018). None of them was measured here."""

from collections.abc import Mapping, Sequence

from interlingua.report.formats import Cell, Number, Table

_DIRECTIONS = "en-fr en-de en-es fr-en fr-de fr-es de-en de-fr de-es es-en es-fr es-de Mean".split()  # noqa: SIM905
_LANGUAGES = ("en", "de", "es", "fr", "Mean")

_BLEU = {
    "baseline": (29.64, 22.11, 29.83, 26.42, 19.55, 29.36, 24.68, 25.83, 25.15, 27.80, 30.22, 19.96, 25.88),
    "pos_individual": (29.24, 21.53, 28.97, 25.85, 18.91, 29.09, 23.97, 25.12, 24.80, 27.09, 29.92, 19.71, 25.35),
    "pos_shared": (28.94, 21.21, 28.78, 26.21, 18.72, 28.63, 24.16, 24.91, 24.73, 27.02, 29.75, 19.33, 25.20),
}
_XNLI = {
    "baseline": (0.523, 0.492, 0.497, 0.503, 0.504),
    "pos_individual": (0.410, 0.405, 0.420, 0.392, 0.407),
    "pos_shared": (0.465, 0.450, 0.444, 0.424, 0.445),
}
_GENDER = {"baseline": (0.643, 0.701), "pos_individual": (0.646, 0.714), "pos_shared": (0.622, 0.710)}

# kind of table -> (variant, subject) -> value
PUBLISHED = {
    kind: {
        (variant, subject): value
        for variant, row in values.items()
        for subject, value in zip(subjects, row, strict=True)
    }
    for kind, subjects, values in (
        ("bleu", _DIRECTIONS, _BLEU),
        ("xnli", _LANGUAGES, _XNLI),
        ("gender", ("determiner", "profession"), _GENDER),
    )
}

_STS = {
    "word embeddings, 300": (0.49, 0.28, 0.55, 0.40, 0.56),
    "word embeddings, 1024": (0.51, 0.33, 0.59, 0.45, 0.60),
    "NMT, 0.1 epochs": (0.32, 0.25, 0.55, 0.32, 0.54),
    "NMT, 0.5 epochs": (0.52, 0.36, 0.71, 0.40, 0.68),
    "NMT, 1 epoch": (0.57, 0.42, 0.74, 0.44, 0.72),
    "NMT, 2 epochs": (0.59, 0.44, 0.78, 0.49, 0.76),
    "BERT, mean-pooled (on STS-B dev)": (None, None, None, None, 0.59),
}
_EXTRACTION = {
    "threshold": (0.955, 0.971, 0.963, 0.954, 1.000, 0.977, 0.983, 0.981, 0.982),
    "svm": (0.962, 0.962, 0.962, 0.956, 0.991, 0.973, 0.971, 0.980, 0.976),
    "boosting": (0.970, 0.957, 0.964, 0.956, 0.996, 0.976, 0.970, 0.973, 0.972),
    "ensemble": (0.982, 0.957, 0.970, 0.956, 0.991, 0.973, 0.969, 0.978, 0.973),
}


def _slide(title: str, header: list[str], values: Mapping[str, Sequence[float | None]], digits: int) -> Table:
    rows: list[list[Cell]] = [
        [name, *(Number(value, digits) if value else None for value in row)] for name, row in values.items()
    ]
    note = "España-Bonet (2018). These come from other training data and larger models: they are not comparable."
    return Table(f"The slides (published): {title}", header, rows, [note])


# kind of table -> the slide to show after it
SLIDES = {
    "sts": _slide(
        "Pearson correlation on STS 2017", ["Vectors", "ar-ar", "ar-en", "es-es", "es-en (4a)", "en-en"], _STS, 2
    ),
    "extraction": _slide(
        "balanced classification on BUCC 2017",
        ["Classifier", *(f"{pair} {metric}" for pair in ("de-en", "fr-en", "joint") for metric in ("P", "R", "F1"))],
        _EXTRACTION,
        3,
    ),
}
