import json

import numpy as np
import pytest
from evaluation.search.made_up_runs import episode, trial

from sgg_ros.evaluation.search.scores import scores
from sgg_ros.evaluation.search.tables import score_lines


def paired(firsts_s, seconds_s):
    pairs = enumerate(zip(firsts_s, seconds_s, strict=True))
    return [trial(seed, {"a": episode(a), "b": episode(b)}) for seed, (a, b) in pairs]


def test_each_kind_of_ending_is_counted_once():
    failed = {"correct": False, "cost_s": 100}
    trials = [
        trial(0, {"a": episode(10, path_m=4, decisions_ms=list(range(1, 98)))}),
        trial(1, {"a": episode(30, path_m=1, decisions_ms=[98], cpu_s=6)}),
        trial(2, {"a": episode(**failed, decisions_ms=[99])}),
        trial(3, {"a": episode(**failed, outcome="timeout", decisions_ms=[100])}, in_sight=False),
        trial(4, {"a": episode(**failed, outcome="not_found", decisions_ms=[101])}, in_sight=False),
    ]
    expected = {"episodes": 5, "success": 0.4, "success_in_sight": 2 / 3, "in_sight_episodes": 3}
    expected |= {"false_report": 0.2, "timeout": 0.2, "not_found": 0.2, "cost_s": 68, "success_cost_s": 20}
    expected |= {"spl": (0.5 + 1) / 5, "decision_ms": 51, "decision_p95_ms": 96, "cpu_s": 2}
    own = scores(trials, ["a"])["a"]
    assert {key: own[key] for key in expected} == pytest.approx(expected)


def test_the_interval_on_success_is_wilsons():
    own = scores([trial(n, {"a": episode(correct=n < 18)}) for n in range(20)], ["a"])["a"]
    z, rate, n = 1.959964, 0.9, 20
    half = z * np.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2))
    ends = (rate + z**2 / (2 * n) + np.array([-half, half])) / (1 + z**2 / n)
    assert own["success_interval"] == pytest.approx(ends)


def test_intervals_on_cost_and_ratio_agree_with_normal_theory():
    random = np.random.default_rng(1)
    seconds_s = random.uniform(20, 100, 200)
    firsts_s = seconds_s * random.uniform(0.3, 0.7, 200)
    own = scores(paired(firsts_s, seconds_s), ["a", "b"])["b"]
    ends = np.array([-1.96, 1.96]) / np.sqrt(200)
    ratio = firsts_s.mean() / seconds_s.mean()
    spread = np.std(firsts_s - ratio * seconds_s) / seconds_s.mean()  # the delta method
    assert own["cost_ratio"] == pytest.approx(ratio)
    assert own["cost_ratio_interval"] == pytest.approx(ratio + ends * spread, abs=0.002)
    assert own["cost_interval_s"] == pytest.approx(seconds_s.mean() + ends * seconds_s.std(), abs=0.2)


def test_the_ratio_is_over_the_trials_that_both_ran():
    trials = [*paired([10, 30], [20, 60]), trial(8, {"a": episode(99)}), trial(9, {"b": episode(1)})]
    own = scores(trials, ["a", "b"])["b"]
    assert (own["episodes"], own["paired_episodes"], own["cost_ratio"]) == (3, 2, 0.5)
    assert own["cost_ratio_interval"] == [0.5, 0.5]


def test_scores_do_not_depend_on_the_order_in_which_trials_ended():
    trials = paired([5, 9, 31, 14, 2], [7, 40, 22, 18, 11])
    assert scores(trials, ["a", "b"]) == scores(reversed(trials), ["a", "b"])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("count", [1, 3])
def test_a_score_with_nothing_to_rest_on_is_null(count):
    idle = episode(0, outcome="not_found", position=None, path_m=0, decisions_ms=[])
    results = scores([trial(n, {"a": idle}, shortest_m=None, in_sight=False) for n in range(count)], ["a"])
    unknown = "spl", "decision_ms", "decision_p95_ms", "success_in_sight", "cost_ratio", "cost_ratio_interval"
    assert {results["a"][key] for key in unknown} == {None}
    json.dumps(results, allow_nan=False)
    assert ["SPL", "-"] in [line.split() for line in score_lines(results)]
