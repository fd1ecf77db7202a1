"""Translating a test set in one direction."""

from interlingua.api import Model
from interlingua.config import Decoding
from interlingua.files import read_lines, write_lines
from interlingua.job import Job
from interlingua.layout import Layout


def translate(
    layout: Layout, job: Job, variant: str, seed: int, dataset: str, direction: str, decoding: Decoding
) -> None:
    model = Model(layout.model(variant, seed), threads=job.threads)
    source, target = direction.split("-")
    lines = read_lines(layout.references(dataset, source))
    tokenized = model.translate_tokenized(
        lines, source, target, beam=decoding.beam, length_penalty=decoding.length_penalty
    )
    write_lines(layout.translation(variant, seed, dataset, direction, "tok"), tokenized)
    write_lines(layout.translation(variant, seed, dataset, direction), map(model.pipeline(target).text, tokenized))
