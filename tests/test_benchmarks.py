"""The benchmarks' method. Nothing here is timed."""

import os
import sys

import numpy as np
import psutil
import pytest

from benchmarks.common import COLUMNS, Options, cost
from benchmarks.learning import Count, seconds_to_goal
from benchmarks.mammoth_peer import full_batches
from benchmarks.throughput import MEASURES, groups_of, trainers_of
from benchmarks.timing import Timing, Work, announced_tokens, compared, in_turn, updates_of


def test_sides_warm_up_then_take_turns_of_at_least_the_given_time():
    order = []

    def side(name, first_seconds, seconds):
        yield Work(1, first_seconds)
        while True:
            order.append(name)
            yield Work(100, seconds)

    timings = in_turn({"a": side("a", 60, 8), "b": side("b", 5, 20)}, Options(1, seconds=20, turns=3, warm_up=10))
    assert "".join(order) == "aab" + "aaab" * 3
    assert timings == {"a": Timing(76, [Work(300, 24)] * 3), "b": Timing(25, [Work(100, 20)] * 3)}


def test_a_row_has_the_median_and_the_range_of_the_turns():
    ours, peer = (Timing(0, [Work(amount, 1) for amount in own]) for own in ((60, 20, 50), (10, 10, 20)))
    cells = compared("measure", "", ours, peer).cells()
    assert cells[2:] == ["50.00", "10.00", "2.500", "20.00-60.00", "10.00-20.00", "2.000-6.000"]
    assert len(cost("measure", "", 1, 2).cells()) == len(cells) == len(COLUMNS)


@pytest.mark.parametrize(
    ("loss", "expected"), [(3.9, ["10.00", "100.00", "10.000"]), (4.1, ["inf", "100.00", "0.000"])]
)
def test_time_to_a_loss_is_a_sides_own_tokens_at_its_own_rate_if_it_gets_there(loss, expected):
    count, goal = Count(5, 500, loss, 0, {}), Count(10, 1000, 4.0, 0, {})
    ours, peer = Timing(0, [Work(1000, 20)]), Timing(0, [Work(300, 30)])
    assert seconds_to_goal("measure", count, ours, goal, peer).cells()[2:5] == expected


def test_a_trainer_is_suspended_between_updates_and_ended_with_the_measure():
    endless = "import os\nwhile True: print('target tokens', os.getpid())"
    updates = updates_of([sys.executable, "-c", endless], os.environ, announced_tokens)
    process = int(next(updates).amount)
    assert os.WIFSTOPPED(os.waitpid(process, os.WUNTRACED)[1])
    updates.close()
    assert not psutil.pid_exists(process)


def test_a_trainer_that_fails_shows_its_output():
    with pytest.raises(SystemExit, match="ZeroDivisionError"):
        list(updates_of([sys.executable, "-c", "1 / 0"], os.environ, announced_tokens))


@pytest.mark.parametrize("most", [2, 3, 6])
def test_groups_hold_every_measure_and_no_more_trainers_than_fit(most):
    groups = groups_of(list(MEASURES), most)
    assert [measure for group in groups for measure in group] == list(MEASURES)
    assert all(2 <= len(trainers_of(group)) <= most for group in groups)


def test_mammoths_batches_fit_and_have_no_room_for_another_row():
    lengths = np.random.default_rng(0).integers(2, 80, 3000)
    batches = list(full_batches(lengths, 500))
    for rows in batches:
        longest = lengths[rows].max() + 1
        assert longest * len(rows) < 500 <= longest * (len(rows) + 1)
    used = np.concatenate(batches)
    assert len(set(used)) == len(used) > len(lengths) - 500 // 3
