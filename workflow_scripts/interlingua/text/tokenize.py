"""Tokenising a language's training sentences, on all of the job's cores."""

from functools import cache, partial
from itertools import chain
from multiprocessing import Pool

from interlingua.files import chunks, read_lines, write_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.text import TextPipeline
from interlingua.text.tokenizers import tokenizer_for

_tokenizer = cache(tokenizer_for)


def tokenize(layout: Layout, job: Job, lang: str, text: TextPipeline) -> None:
    batches, work = chunks(read_lines(layout.sentences(lang)), 2000), partial(_tokenize, text, lang)
    if job.threads == 1:
        write_lines(layout.tokens(lang), chain.from_iterable(map(work, batches)))
        return
    with Pool(job.threads) as pool:
        write_lines(layout.tokens(lang), chain.from_iterable(pool.imap(work, batches)))


def _tokenize(text: TextPipeline, lang: str, lines: list[str]) -> list[str]:
    return list(map(_tokenizer(text, lang).tokenize, lines))
