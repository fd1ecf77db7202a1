"""A training's losses for TensorBoard, overall and by direction, in bits a token."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import RecordWriter

LOSSES = ("translation", "nll", "pos", "contrastive")


class Curves:
    """Each job writes a file of its own. Its first event tells TensorBoard to forget the updates that were lost."""

    def __init__(self, folder: Path, resumed_after: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        number = len(list(folder.glob("events.*")))  # files are read by name, and nodes' clocks differ
        self._writer = RecordWriter(str(folder / f"events.out.tfevents.{number:010}.job"))
        self._write(file_version="brain.Event:2")
        self._write(step=resumed_after + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, part: str, update: int, losses: Mapping[str, Any]) -> None:
        by_direction = {"all": losses, **losses["directions"]}
        values = [
            Summary.Value(tag=f"{part}_{name}/{direction}", simple_value=own[name])
            for direction, own in by_direction.items()
            for name in LOSSES
            if name in own
        ]
        self._write(step=update, summary=Summary(value=values))

    def _write(self, **fields: Any) -> None:
        self._writer.write(Event(wall_time=time.time(), **fields).SerializeToString())
        self._writer.flush()
