"""The simulator against a closed form and against published results."""

import pytest

from benchmarks.validation import (
    PUBLISHED,
    UP_PEAKS,
    HighestUnansweredFloorFirst,
    LongestQueueFirst,
    crites_barto,
)


def test_the_closed_form_gives_the_worked_example():
    assert UP_PEAKS[0].closed_form() == pytest.approx(119.67, abs=0.01)


@pytest.mark.parametrize("case", UP_PEAKS, ids=lambda case: f"{case.floors}-floors")
def test_saturated_up_peak_round_trip_is_within_3_percent(case):
    assert case.simulated(trips=200) == pytest.approx(case.closed_form(), rel=0.03)


@pytest.mark.parametrize(
    ("name", "rule"), [("LQF", LongestQueueFirst), ("BASIC HUFF", HighestUnansweredFloorFirst)]
)
def test_the_published_rules_give_roughly_the_published_times(name, rule):
    wait, _, journey = crites_barto("crites-barto", rule, hours=3)
    published_wait, _, published_journey = PUBLISHED[name][0]
    assert wait == pytest.approx(published_wait, rel=0.2)
    assert journey == pytest.approx(published_journey, rel=0.2)
