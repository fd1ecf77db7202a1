"""Saves that happen while training goes on."""

import threading

import pytest

from interlingua.errors import UserError
from interlingua.training.writer import Writer


def test_writes_wait_for_each_other_and_the_trainer_for_none():
    writer, disk_is_free, written = Writer(), threading.Event(), []
    writer.start(lambda: written.append(disk_is_free.wait(10)))
    writer.start(written.append, "state")
    writer.check()
    assert written == []
    disk_is_free.set()
    writer.wait()
    assert written == [True, "state"]


def test_nothing_is_written_after_a_write_that_failed():
    writer, written = Writer(), []

    def full_disk():
        raise UserError("cannot save")

    writer.start(full_disk)
    writer.start(written.append, "state")
    for _ in range(2):
        with pytest.raises(UserError, match="cannot save"):
            writer.wait()
    assert written == []
