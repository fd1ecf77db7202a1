"""Hugging Face encoders as STS baselines. One without a pooling of its own is mean-pooled."""

from pathlib import Path

from interlingua.evaluation.sts_pairs import correlations
from interlingua.files import atomic
from interlingua.job import Job
from interlingua.layout import Layout, encoder_folder
from interlingua.scores import write_scores


def download_encoder(name: str, output: Path) -> None:
    from sentence_transformers import SentenceTransformer

    with atomic(output) as partial:
        SentenceTransformer(name, device="cpu").save(str(partial), create_model_card=False)


def score_encoder(layout: Layout, job: Job, encoder: str) -> None:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(encoder_folder(encoder)), device=job.device(), local_files_only=True)
    rows = correlations(layout, lambda lines, _: model.encode(lines, show_progress_bar=False), encoder)
    write_scores(layout.encoder_score(encoder), list(rows))
