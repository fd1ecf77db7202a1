"""The one resumable training loop: advance, validate and save, until the engine is done or the job's time is up."""

import logging
import time
from abc import ABC, abstractmethod

from interlingua import provenance
from interlingua.config import Compute
from interlingua.training.allocation import Allocation
from interlingua.training.state import State
from interlingua.training.writer import Writer

log = logging.getLogger(__name__)


class Engine(ABC):
    """It starts from its state's progress, and a `save` holds all that it needs to go on from there."""

    saves_each_advance = False

    def __init__(self, state: State) -> None:
        self.state, self.progress = state, state.progress()
        self.writer = Writer()

    @abstractmethod
    def hardware(self) -> dict[str, object]: ...

    @abstractmethod
    def advance(self, allocation: Allocation, slowest: float) -> bool:
        """One piece of work, such as an update. Returns whether the job's time is up."""

    @abstractmethod
    def validation_is_due(self) -> bool: ...

    @abstractmethod
    def validate(self) -> None: ...

    @abstractmethod
    def is_finished(self) -> bool: ...

    @abstractmethod
    def save(self) -> None:
        """It may leave the writing to `writer`."""


def run_loop(engine: Engine, compute: Compute, allocation: Allocation) -> bool:
    """True when the training is finished; False when it saved because the job's time is up."""
    try:
        return _run(engine, compute, allocation)
    finally:
        engine.writer.wait()


def _run(engine: Engine, compute: Compute, allocation: Allocation) -> bool:
    progress, hardware = engine.progress, engine.hardware()
    if progress.update:
        log.info("resuming after update %s", progress.update)
    log.info(", ".join(f"{key} {value}" for key, value in hardware.items()))
    progress.jobs.append({"from_update": progress.update, **hardware, **provenance.machine(), "seconds": 0.0})
    started = saved = time.monotonic()
    interval = 0 if engine.saves_each_advance else 60 * compute.save_every_minutes
    unsaved, out_of_time, slowest = False, False, 0.0
    while True:
        began = time.monotonic()
        progress.jobs[-1]["seconds"] = round(began - started, 2)
        engine.writer.check()
        validating = engine.validation_is_due()
        if validating or (unsaved and (out_of_time or began - saved >= interval)):
            engine.writer.wait()  # or a slow disk would let copies of the state pile up
            if validating:
                engine.validate()
            engine.save()
            allocation.refresh()
            saved = time.monotonic()
        if engine.is_finished():
            return True
        if out_of_time:
            return False
        out_of_time, unsaved = engine.advance(allocation, slowest), True
        slowest = max(slowest, time.monotonic() - began)
