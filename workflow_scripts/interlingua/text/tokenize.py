"""Tokenising a language's training sentences, on all of the job's cores."""

from functools import cache, partial
from itertools import chain
from multiprocessing import Pool

from interlingua.files import chunks, read_lines, write_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.text.moses import Moses

_moses = cache(Moses)


def tokenize(layout: Layout, job: Job, lang: str) -> None:
    batches = chunks(read_lines(layout.sentences(lang)), 2000)
    with Pool(job.threads) as pool:
        write_lines(layout.tokens(lang), chain.from_iterable(pool.imap(partial(_tokenize, lang), batches)))


def _tokenize(lang: str, lines: list[str]) -> list[str]:
    return list(map(_moses(lang).tokenize, lines))
