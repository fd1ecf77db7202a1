"""What `interlingua.load` returns. torch and CTranslate2 are imported only when a method needs them."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from interlingua.applications.vectors import cosines
from interlingua.config import Compute, OnlineRecipe, validate
from interlingua.config.experiment import MAX_BEAM
from interlingua.corpus.bucc import MAX_LINES
from interlingua.corpus.lexicon import Lexicon, read_lexicon
from interlingua.errors import UserError
from interlingua.files import chunks, remove
from interlingua.inference.hypotheses import Hypothesis
from interlingua.inference.lines import Written, translate_lines
from interlingua.inference.loaded import LoadedModel, each_once, several
from interlingua.job import Job
from interlingua.model.folder import ModelFolder
from interlingua.symbols import UPOS
from interlingua.text.tokenizers import plain

if TYPE_CHECKING:
    from interlingua.applications.expansion import Expander, Neighbour, Translation
    from interlingua.applications.mining import Match
    from interlingua.applications.online import OnlineTraining
    from interlingua.applications.words import Space
    from interlingua.inference.encoding import Encoding

LINES_AT_A_TIME = 10_000
ONLINE_SAVE_MINUTES = 2


class Model(LoadedModel):
    def translate(
        self,
        lines: Iterable[str],
        source: str,
        target: str,
        *,
        beam: int = 5,
        length_penalty: float = 1.0,
        via: str | None = None,
    ) -> list[str]:
        """One line for each line. A blank line stays blank. `via` is a language to translate into first."""
        return [own[0].text for own in self._translate(lines, source, target, beam, length_penalty, 1, via)]

    def translate_nbest(
        self,
        lines: Iterable[str],
        source: str,
        target: str,
        count: int,
        *,
        beam: int = 5,
        length_penalty: float = 1.0,
        via: str | None = None,
    ) -> list[list[Hypothesis]]:
        """Each line's `count` best (text, score), the best first. The beam is at least that wide."""
        if not 1 <= count <= MAX_BEAM:
            raise UserError(f"the number of hypotheses must be between 1 and {MAX_BEAM}, not {count}")
        found = self._translate(lines, source, target, beam, length_penalty, count, via)
        return [[Hypothesis(own.text, own.score) for own in line] for line in found]

    def translate_tokenized(
        self, lines: Iterable[str], source: str, target: str, *, beam: int = 5, length_penalty: float = 1.0
    ) -> list[str]:
        """Raw lines in; their translations out, tokenised and truecased as the thesis scored them."""
        return self.translate_both(lines, source, target, beam=beam, length_penalty=length_penalty)[1]

    def translate_both(
        self, lines: Iterable[str], source: str, target: str, *, beam: int = 5, length_penalty: float = 1.0
    ) -> tuple[list[str], list[str]]:
        """What `translate` and `translate_tokenized` give, from one search."""
        found = [own[0] for own in self._translate(lines, source, target, beam, length_penalty, 1)]
        return [own.text for own in found], [self.pipeline(target).thesis_tokens(own.text, own.tokens) for own in found]

    def _translate(
        self,
        lines: Iterable[str],
        source: str,
        target: str,
        beam: int,
        length_penalty: float,
        count: int,
        via: str | None = None,
    ) -> list[list[Written]]:
        if not 1 <= beam <= MAX_BEAM:
            raise UserError(f"the beam must be between 1 and {MAX_BEAM}, not {beam}")
        if via is not None:
            pivot = self._trained(self._trained(via, "encoder"), "decoder")
            if pivot not in (self._trained(source, "encoder"), self._trained(target, "decoder")):
                lines, source = self.translate(lines, source, pivot, beam=beam, length_penalty=length_penalty), pivot
        source, target = self._trained(source, "encoder"), self._trained(target, "decoder")
        best_few = self._translators(source, target).best_few
        search = partial(best_few, beam=max(beam, count), length_penalty=length_penalty, count=count)
        return translate_lines(list(several(lines)), self.pipeline(source), self.pipeline(target), search, count)

    def export(self, source: str, target: str, output: str | Path) -> None:
        """Write one direction as a CTranslate2 model, with its subword files."""
        from interlingua.inference.export import export_for_users

        source, target = self._trained(source, "encoder"), self._trained(target, "decoder")
        export_for_users(
            self.folder, {lang: self.pipeline(lang).subwords for lang in (source, target)}, source, target, Path(output)
        )

    def tokenize(self, lines: Iterable[str], lang: str) -> list[list[str]]:
        """Each line's subwords."""
        pipeline = self.pipeline(lang)
        return [
            pipeline.subwords.pieces(pipeline.subwords.encode(pipeline.tokens(line))[:-1]) for line in several(lines)
        ]

    def detokenize(self, subwords: Iterable[Sequence[str]], lang: str) -> list[str]:
        """The lines again."""
        pipeline = self.pipeline(lang)
        return [pipeline.text(pipeline.subwords.decode(pipeline.subwords.ids_of([*several(own)]))) for own in subwords]

    def embed(self, lines: Iterable[str], lang: str, *, layer: int | None = None) -> np.ndarray:
        """[lines, width] in float32: each line's mean encoder state, or zeros if blank. Layer 0 is the embeddings."""
        encoder, blocks = self.encoder(lang), chain([[]], chunks(several(lines), LINES_AT_A_TIME))
        return np.concatenate([encoder(self.ids(own, lang), None, layer is not None).of_layer(layer) for own in blocks])

    def encode(self, lines: Iterable[str], lang: str, *, layers: bool = False) -> tuple[list[list[str]], Encoding]:
        """Each line's words, with their states and tags and the sentence vectors."""
        lang = self._trained(lang, "encoder")
        pipeline = self.pipeline(lang)

        def read(line: str) -> tuple[list[str], list[int]]:
            words, tokens = plain(pipeline.tokenizer.tokenize(line).split()), pipeline.source_tokens(line)
            # Folding can remove a word that is invisible, and each word needs its state.
            return words, pipeline.subwords.encode(
                tokens if len(tokens.split()) == len(words) else pipeline.tokens(line)
            )

        found = each_once(read, several(lines))
        ids = [own for _, own in found]
        return [list(words) for words, _ in found], self._encoders(lang)(ids, pipeline.subwords.starts_word, layers)

    def tag(self, lines: Iterable[str], lang: str) -> list[list[tuple[str, str]]]:
        """Each line's (word, UPOS) pairs, from the model's own head."""
        if self.folder.shape.pos_head == "none":
            raise UserError(f"{self.folder.path} has no POS head; use a pos_individual or pos_shared model")
        tagged = []
        for chunk in chunks(several(lines), LINES_AT_A_TIME):
            sentences, encoding = self.encode(chunk, lang)
            assert encoding.tags is not None
            tags = iter(encoding.tags.tolist())
            tagged += [[(word, UPOS[next(tags)]) for word in words] for words in sentences]
        return tagged

    def decoder_layers(
        self, lines: Iterable[str], lang: str, translations: Mapping[str, Iterable[str]]
    ) -> dict[str, np.ndarray]:
        """For each target language [layers, lines, width]: each decoder layer's mean state on the translations."""
        from interlingua.inference.decoder_layers import Target, decoder_layers

        sentences, targets = self.ids(lines, lang), []
        for name, texts in translations.items():
            target = self._trained(name, "decoder")
            writer = self.pipeline(target)
            if len(ids := [writer.subwords.encode(writer.tokens(text)) for text in texts]) != len(sentences):
                raise UserError(f"{len(ids)} '{name}' translations for {len(sentences)} lines")
            targets.append(Target(self._encoders(target).language, self.folder.starts[target], ids))
        layers = decoder_layers(self.encoder(lang).language, sentences, targets)
        return dict(zip(translations, layers, strict=True))

    def similarity(self, first: Iterable[str], second: Iterable[str], langs: tuple[str, str]) -> np.ndarray:
        """The cosine of each line of `first` with the same line of `second`; zero where one is blank."""
        left, right = self.embed(first, langs[0]), self.embed(second, langs[1])
        if len(left) != len(right):
            raise UserError(f"{len(left)} first sentences for {len(right)} second ones")
        return cosines(left, right)

    def log_probabilities(self, first: Iterable[str], second: Iterable[str], langs: tuple[str, str]) -> np.ndarray:
        """How likely the decoders find each pair of lines as translations of each other.

        It is the mean for a subword, over those of the two directions that were trained; zero if neither was.
        """
        from interlingua.inference.likelihood import mean_log_probabilities

        sides = [(self._known(lang), self.ids(own, lang)) for own, lang in zip((first, second), langs, strict=True)]
        if len(sides[0][1]) != len(sides[1][1]):
            raise UserError(f"{len(sides[0][1])} first sentences for {len(sides[1][1])} second ones")
        found = [
            mean_log_probabilities(
                self._encoders(source).language,
                self._encoders(target).language,
                self.folder.starts[target],
                read,
                written,
            )
            for (source, read), (target, written) in (sides, sides[::-1])
            if source != target and f"{source}-{target}" in self.folder.directions
        ]
        return np.mean(found, 0) if found else np.zeros(len(sides[0][1]), np.float32)

    def mine(
        self,
        first: Iterable[str],
        second: Iterable[str],
        langs: tuple[str, str],
        *,
        threshold: float | None = None,
        rescore: bool = True,
    ) -> list[Match]:
        """(score, index in `first`, index in `second`) of likely translations, the likeliest first.

        A repeated sentence counts once, at its first place. Without `rescore`, the score is the ratio margin alone.
        """
        from interlingua.applications import mining

        places, texts, vectors = [], [], []
        for lines, lang in zip((first, second), langs, strict=True):
            distinct: dict[str, int] = {}
            normalise = self.pipeline(lang).tokenizer.normalise
            for index, line in enumerate(several(lines)):
                if index == MAX_LINES:
                    raise UserError(f"over {MAX_LINES:,} '{lang}' lines, which is the limit of mining; split them")
                if line and (text := normalise(line)):
                    distinct.setdefault(text, index)
            places.append(list(distinct.values()))
            texts.append(list(distinct))
            vectors.append(self.embed(distinct, lang))
        found, least = mining.mine(vectors[0], vectors[1], self._device)
        if rescore:
            found = mining.rescored(found, least, texts, partial(self.log_probabilities, langs=langs))
        least = least if threshold is None else threshold
        return [mining.Match(score, places[0][i], places[1][j]) for score, i, j in found if score >= least]

    def train_online(
        self,
        documents: Iterable[tuple[Iterable[str], Iterable[str]]],
        langs: tuple[str, str],
        output: str | Path,
        **recipe: float,
    ) -> Model:
        """Train a copy on the pairs that it finds in linked documents. After a kill, the same call goes on."""
        output = Path(output)
        if output.exists():
            raise UserError(f"{output} is already there; name a new folder")
        job = Job(self._threads or 1, 0, Compute(save_every_minutes=ONLINE_SAVE_MINUTES))
        states = output.with_name(f"{output.name}.online-state")
        training = self.online_training(documents, langs, validate(OnlineRecipe, recipe), job)
        ModelFolder(training.run(states, self._device)).copy_to(output)
        remove(states)
        return Model(output, device=self._device, threads=self._threads, precision=self._precision)

    def online_training(
        self,
        documents: Iterable[tuple[Iterable[str], Iterable[str]]],
        langs: tuple[str, str],
        recipe: OnlineRecipe,
        job: Job,
    ) -> OnlineTraining:
        from interlingua.applications.online import OnlineTraining
        from interlingua.corpus.seen import Seen, seen_by

        first, second = (self._trained(self._trained(lang, "encoder"), "decoder") for lang in langs)
        if first == second:
            raise UserError("on-line training needs two different languages")
        self._set_up_torch()
        texts = [(list(several(left)), list(several(right))) for left, right in documents]
        ids = [(self.ids(left, first), self.ids(right, second)) for left, right in texts]
        if not ids:
            raise UserError("on-line training needs at least one pair of documents")
        sides = {
            lang: chain.from_iterable(own) for lang, own in zip((first, second), zip(*texts, strict=True), strict=True)
        }
        return OnlineTraining(
            self.folder, (first, second), ids, seen_by(self.folder.path) | Seen.of(sides), recipe, job
        )

    def expand(
        self,
        query: str,
        lang: str,
        *,
        top: int = 1,
        reranker: str | Path | None = None,
        lexicons: Mapping[str, str | Path] | None = None,
    ) -> list[Translation]:
        """(language, term) for the query's terms in all other languages. `lexicons` are files, by target language."""
        if top < 1:
            raise UserError(f"top must be at least 1, not {top}")
        lang = self._trained(lang, "encoder")
        files = {self._trained(target, "encoder"): Path(path) for target, path in (lexicons or {}).items()}
        read = {target: self._lexicons(path, lang, target) for target, path in files.items()}
        return self._expanders(reranker).expand(unicodedata.normalize("NFC", query), lang, top, read)

    def neighbours(self, word: str, lang: str, *, reranker: str | Path | None = None) -> list[Neighbour]:
        """(language, word, cosine, [x, y]) for a word and its ten nearest in each language."""
        return self._expanders(reranker).neighbours(unicodedata.normalize("NFC", word), self._trained(lang, "encoder"))

    def word_space(self) -> Space:
        """The words and subwords of every language with a trained encoder, as vectors."""
        from interlingua.applications.words import Space, encode_units

        sources = [lang for lang in self.languages if any(own.source == lang for own in self.folder.directions)]
        return Space({lang: encode_units(self.pipeline(lang), self.encoder(lang)) for lang in sources})

    @cached_property
    def _expanders(self) -> Callable[[str | Path | None], Expander]:
        return cache(self._load_expander)

    @cached_property
    def _lexicons(self) -> Callable[[Path, str, str], Lexicon]:
        return cache(read_lexicon)

    def _load_expander(self, path: str | Path | None) -> Expander:
        from interlingua.applications.expansion import Expander
        from interlingua.applications.reranker import read_reranker

        reranker = read_reranker(Path(path), self.folder) if path else None
        return Expander(reranker.space if reranker else self.word_space(), reranker)
