"""Running fairseq's own commands on our data."""

import json
import re
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import FAIRSEQ, run
from benchmarks.timing import Pieces, updates_of
from interlingua.api import Model
from interlingua.files import write_lines
from interlingua.symbols import UNK
from interlingua.training import fairseq_bridge
from interlingua.training.task import Task


def train(task: Task, folder: Path, threads: int, *options: str) -> Pieces:
    def target_tokens(line: str) -> float | None:
        return float(json.loads(line[line.index("{") :])["wpb"]) if "train_inner" in line else None

    own = [*fairseq_bridge.training_options(task, folder), f"--save-dir={folder}", "--log-interval=1", *options]
    return updates_of([FAIRSEQ, "-m", "fairseq_cli.train", *own], fairseq_bridge.environment(threads), target_tokens)


def generate(
    python: Path,
    task: Task,
    checkpoint: Path,
    model: Model,
    lines: Sequence[str],
    direction: str,
    folder: Path,
    threads: int,
    cap: int | None = None,
) -> tuple[list[str], dict[str, float]]:
    """Tokenised beam-5 translations; and the seconds of the whole command and of the search alone.

    Without a `cap`, the length limit follows each batch and is about ours. Its default of 200 would cost it time.
    """
    source, target = direction.split("-")
    environment = fairseq_bridge.environment(threads)
    ids = (sentence[:-1] for sentence in model.ids(lines, source))
    write_lines(folder / f"input.{source}", (" ".join(map(str, sentence)) for sentence in ids))
    options = fairseq_bridge.task_options(task, folder)
    languages = [f"--source-lang={source}", f"--target-lang={target}"]
    binarize = [
        f"--testpref={folder}/input",
        f"--srcdict={folder}/dict.{source}.txt",
        f"--destdir={folder}",
        "--only-source",
    ]
    run([python, "-m", "fairseq_cli.preprocess", *languages, *binarize], env=environment)

    began = time.perf_counter()
    search = [f"--path={checkpoint}", "--beam=5", "--batch-size=64", "--cpu", "--num-workers=0"]
    search += ["--max-len-a=0", f"--max-len-b={cap}"] if cap else ["--max-len-a=2", "--max-len-b=18"]
    printed = run([python, "-m", "fairseq_cli.generate", *options, *languages, *search], env=environment)
    seconds = {"command": time.perf_counter() - began}
    (sentences_per_second,) = re.findall(r"\(([\d.]+) sentences/s", printed)
    seconds["search"] = len(lines) / float(sentences_per_second)
    found = {int(number): words for number, words in re.findall(r"^H-(\d+)\t\S+\t(.*)$", printed, re.MULTILINE)}
    pieces = (
        [int(word) if word.isdecimal() else UNK for word in found[number].split()] for number in range(len(lines))
    )
    return list(map(model.pipeline(target).subwords.decode, pieces)), seconds
