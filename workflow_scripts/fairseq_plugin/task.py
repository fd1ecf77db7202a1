"""fairseq's multilingual task, reading the workflow's arrays in place."""

from argparse import ArgumentParser
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data import LanguagePairDataset, RoundRobinZipDatasets, data_utils
from fairseq.tasks import register_task
from fairseq.tasks.multilingual_translation import MultilingualTranslationTask

NO_TAG = -1


class Sentences(torch.utils.data.Dataset):
    """One column of a bitext, as slices of a language's ids or tags."""

    def __init__(self, arrays: Path, lang: str, name: str, rows: np.ndarray) -> None:
        self.values = np.asarray(np.load(arrays / f"{lang}.{name}.npy", mmap_mode="r"))
        offsets = np.load(arrays / f"{lang}.offsets.npy")
        self.starts, self.sizes = offsets[rows], offsets[rows + 1] - offsets[rows]

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> torch.Tensor:
        start = self.starts[index]
        return torch.from_numpy(self.values[start : start + self.sizes[index]].astype(np.int64))


class TaggedPairs(LanguagePairDataset):
    tags: Sentences | None = None

    def collater(self, samples: list[Any], pad_to_length: Any = None) -> dict[str, Any]:
        batch = super().collater(samples, pad_to_length)
        if batch and self.tags is not None:
            batch["tags"] = data_utils.collate_tokens([self.tags[index] for index in batch["id"].tolist()], NO_TAG)
        return batch


@register_task("interlingua")
class InterlinguaTask(MultilingualTranslationTask):
    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        MultilingualTranslationTask.add_args(parser)
        parser.add_argument("--arrays", help="the folder of ids, offsets and tags")
        parser.add_argument("--pairs", help="the file of bitexts")

    def load_dataset(self, split: str, epoch: int = 1, **options: Any) -> None:
        if not self.training:
            super().load_dataset(split, epoch, **options)
            return
        with np.load(self.args.pairs) as bitexts:
            pairs = [(direction, self._direction(direction, split, bitexts)) for direction in self.lang_pairs]
        self.datasets[split] = RoundRobinZipDatasets(OrderedDict(pairs))

    def _direction(self, direction: str, split: str, bitexts: Any) -> TaggedPairs:
        arrays, (source, target) = Path(self.args.arrays), direction.split("-")
        if split == "train":
            pair = sorted((source, target))
            rows = dict(zip(pair, bitexts["-".join(pair)].T, strict=True))
        else:
            rows = dict.fromkeys((source, target), np.arange(bitexts["valid_rows"]))
        first, second = (Sentences(arrays, lang, "ids", rows[lang]) for lang in (source, target))
        dataset = TaggedPairs(
            first, first.sizes, self.dicts[source], second, second.sizes, self.dicts[target], left_pad_source=False
        )
        if self.args.pos_head != "none":
            dataset.tags = Sentences(arrays, source, "tags", rows[source])
        return dataset
