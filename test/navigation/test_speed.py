import math

import pytest

from sgg_ros.navigation.speed import NO_LIMIT, SharedLimit, allowed_percent, applied_percent, scaled_bounds
from sgg_ros.search.environment.people import People


def test_going_blind_is_no_reason_to_speed_up():
    people = People()
    assert allowed_percent(people, 1.65, 40) == pytest.approx(65)  # halfway from 0.8 m to 2.5 m
    assert allowed_percent(people, math.nan, 40) == 40
    people.has_unplaced = True
    assert allowed_percent(people, math.nan, 40) == 30


def test_the_limit_stands_between_the_goals_of_a_search_and_is_lifted_after_it():
    assert applied_percent(40, is_idle=False, is_searching=True) == 40
    assert applied_percent(40, is_idle=True, is_searching=True) is None
    assert applied_percent(40, is_idle=True, is_searching=False) == 100


@pytest.mark.parametrize(
    ("theirs", "lower"),
    [
        ((20, True), (20, True)),
        ((80, True), (40, True)),
        ((0.4, False), (0.2, False)),
        ((0, False), (40, True)),
    ],
)
def test_the_lower_limit_is_sent_and_theirs_comes_back(theirs, lower):
    shared = SharedLimit(0.5, theirs, is_owed=False)
    assert (shared.lower_of(40), shared.lower_of(100)) == (lower, theirs)


@pytest.mark.parametrize(("heard_s", "is_owed"), [(10.4, True), (10.6, False)])
def test_a_limit_that_may_have_crossed_ours_is_owed(heard_s, is_owed):
    shared = SharedLimit(0.5, NO_LIMIT, is_owed=False)
    shared.sent(40, True, now_s=9)
    shared.sent(100, True, now_s=10)
    shared.heard((20, True), heard_s)
    assert shared.is_owed == is_owed


def test_bounds_are_scaled_from_the_owners_newest_value_and_put_back():
    lowered, changes = scaled_bounds({"max": [1.0]}, {}, 52)
    assert lowered == {"max": [0.5]}
    assert scaled_bounds(lowered, changes, 54)[0] == {}
    assert scaled_bounds({"max": [0.8]}, changes, 50)[0] == {"max": [0.4]}
    restored, changes = scaled_bounds(lowered, changes, 100)
    assert (restored, scaled_bounds(restored, changes, 100)) == ({"max": [1.0]}, ({}, {}))
