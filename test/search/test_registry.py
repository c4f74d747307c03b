import pytest

from sgg_ros.errors import InputError
from sgg_ros.search.registry import planner_named


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("grahp", "one of graph"),
        ("graph+fast", "unknown solver"),
        ("no.such:Thing+route", "cannot load"),
        ("os:getcwd+route", "not a subclass"),
    ],
)
def test_a_bad_planner_name_says_what_is_wrong(name, cause):
    with pytest.raises(InputError, match=cause):
        planner_named(name)
