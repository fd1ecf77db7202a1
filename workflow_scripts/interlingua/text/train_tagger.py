"""Training a small Stanza tagger from CoNLL-U, for machines that cannot have the pretrained ones."""

import logging
import random
import tempfile
from itertools import accumulate
from pathlib import Path

import numpy as np
from stanza.models import tagger as stanza_tagger

from interlingua.config import Treebank, primary
from interlingua.corpus.treebank import Token, format_treebank, read_treebank, surface_text
from interlingua.errors import UserError
from interlingua.files import atomic, write_lines
from interlingua.layout import Layout
from interlingua.scores import Score, Scores, write_scores
from interlingua.symbols import UPOS
from interlingua.text import TextPipeline
from interlingua.text.tagger import Tagger
from interlingua.text.tokenizers import Tokenizer, plain, tokenizer_for

log = logging.getLogger(__name__)

NETWORK = (
    "--no_pretrain --cpu --hidden_dim 64 --num_layers 1 --word_emb_dim 32 --char_emb_dim 32 --char_hidden_dim 64 "
    "--transformed_dim 64 --deep_biaff_hidden_dim 64 --composite_deep_biaff_hidden_dim 16 --tag_emb_dim 8 "
    "--dropout 0.2 --word_dropout 0.1 --lr 0.01 --batch_size 32 --word_cutoff 2 --fix_eval_interval --seed 1"
)
DEV_SHARE = 20  # one sentence in so many chooses the checkpoint


def train_tagger(layout: Layout, treebank: Treebank, steps: int, text: TextPipeline) -> None:
    lang, tokenizer = treebank.language, tokenizer_for(text, treebank.language)
    sentences = [retokenize(sentence, tokenizer) for file in treebank.train for sentence in read_treebank(Path(file))]
    test = [retokenize(sentence, tokenizer) for sentence in read_treebank(Path(treebank.test))]
    if len(sentences) < DEV_SHARE:
        raise UserError(f"{treebank.train[0]}: {len(sentences)} sentences are too few to train a tagger")
    random.Random(1).shuffle(sentences)
    cut = len(sentences) // DEV_SHARE
    with tempfile.TemporaryDirectory() as folder, atomic(layout.tagger(lang)) as partial:
        train_file, dev_file = Path(folder, "train.conllu"), Path(folder, "dev.conllu")
        write_lines(train_file, format_treebank(sentences[cut:]))
        write_lines(dev_file, format_treebank(sentences[:cut]))
        options = {
            "train_file": train_file,
            "eval_file": dev_file,
            "lang": primary(lang),
            "shorthand": f"{primary(lang)}_treebank",
            "save_dir": folder,
            "save_name": "tagger.pt",
            "max_steps": steps,
            "eval_interval": max(1, steps // 5),
        }
        stanza_tagger.main([*NETWORK.split(), *(f"--{key}={value}" for key, value in options.items())])
        partial.write_bytes(Path(folder, "tagger.pt").read_bytes())

    predicted = Tagger(lang, layout.tagger(lang))([token.form for token in sentence] for sentence in test)
    accuracy = float(np.mean(predicted == [UPOS.index(token.tag) for sentence in test for token in sentence]))
    log.info("%s: accuracy %.4f on the %s words of %s", lang, accuracy, len(predicted), treebank.test)
    score = Score("tagger", Path(treebank.test).stem, lang, "accuracy", accuracy)
    write_scores(layout.tagger_score(lang), Scores([score], {}))


def retokenize(sentence: list[Token], tokenizer: Tokenizer) -> list[Token]:
    """The tokens that the tagger will meet (`don 't`, not `do n't`), tagged by their first character."""
    words = plain(tokenizer.tokenize(surface_text(sentence)).split())
    spellings = ["".join(tokenizer.normalise(token.form).split()) for token in sentence]
    if not words or "".join(words) != "".join(spellings):  # Moses moved a quotation mark
        return [Token("".join(token.form.split()), token.tag) for token in sentence]
    tags = [token.tag for token, spelling in zip(sentence, spellings, strict=True) for _ in spelling]
    return [
        Token(word, tags[start]) for word, start in zip(words, accumulate(map(len, words), initial=0), strict=False)
    ]
