"""Figures published in Sánchez Martínez (2021), tables 2 to 11. None of them was measured here."""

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
