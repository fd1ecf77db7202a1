"""The config's types. config.yaml gives the values and explains them; unknown keys are errors."""

from interlingua.config.data import (
    BackTranslation,
    Cleaning,
    Corpus,
    DataChanges,
    Dataset,
    Download,
    Monolingual,
    PerLanguage,
    Tagger,
    Treebank,
)
from interlingua.config.experiment import Config, Decoding
from interlingua.config.languages import Direction, Lang, Pair, find_language, languages_of, pairs_of, primary
from interlingua.config.model import Architecture
from interlingua.config.section import Fraction, Name, Section, merge, require, validate
from interlingua.config.training import Compute, OnlineRecipe, Recipe, Stopping, Variant

__all__ = [
    "Architecture", "BackTranslation", "Cleaning", "Compute", "Config", "Corpus", "DataChanges", "Dataset", "Decoding",
    "Direction", "Download", "Fraction", "Lang", "Monolingual", "Name", "OnlineRecipe", "Pair", "PerLanguage", "Recipe",
    "Section", "Stopping", "Tagger", "Treebank", "Variant", "find_language", "languages_of", "merge", "pairs_of",
    "primary", "require", "validate",
]  # fmt: skip
