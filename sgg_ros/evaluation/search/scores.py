"""Planners' scores, with 95% intervals. docs/suites.md defines each."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from sgg_ros.evaluation.intervals import paired_interval, ratio_of_means
from sgg_ros.evaluation.search.records import EpisodeRecord, TrialRecord


def scores(trials: Iterable[TrialRecord], planners: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Score each planner over the trials that it ran. Ratios are to the first planner."""
    ordered = sorted(trials, key=lambda trial: trial.seed)
    ran = {name: [trial for trial in ordered if name in trial.episodes] for name in planners}
    return {name: _scores(own, name) | _ratio(own, planners[0], name) for name, own in ran.items() if own}


def spl(trial: TrialRecord, episode: EpisodeRecord) -> float | None:
    """Success weighted by path length (Anderson et al., 2018); None where there is nothing to find."""
    if trial.shortest_m is None:
        return None
    return episode.correct * (trial.shortest_m / episode.path_m if episode.path_m > trial.shortest_m else 1.0)


def _scores(trials: Sequence[TrialRecord], planner: str) -> dict[str, Any]:
    episodes = [trial.episodes[planner] for trial in trials]
    successes = [episode for episode in episodes if episode.correct]
    costs_s = [episode.cost_s for episode in episodes]
    decisions_ms = [time_ms for episode in episodes for time_ms in episode.decisions_ms]
    in_sight = [trial.episodes[planner].correct for trial in trials if trial.in_sight]
    wilson = stats.binomtest(len(successes), len(episodes)).proportion_ci(method="wilson")
    return {
        "episodes": len(episodes),
        "success": len(successes) / len(episodes),
        "success_interval": [float(wilson.low), float(wilson.high)],
        "in_sight_episodes": len(in_sight),
        "success_in_sight": _mean(in_sight),
        "false_report": _mean(episode.outcome == "found" and not episode.correct for episode in episodes),
        "not_found": _mean(episode.outcome == "not_found" for episode in episodes),
        "timeout": _mean(episode.outcome == "timeout" for episode in episodes),
        "failed": _mean(episode.outcome == "failed" for episode in episodes),
        "collisions": _mean(episode.collisions for episode in episodes),
        "cost_s": _mean(costs_s),
        "cost_interval_s": paired_interval(np.mean, costs_s),
        "success_cost_s": _mean(episode.cost_s for episode in successes),
        "spl": _mean(map(spl, trials, episodes)),
        "decision_ms": _mean(decisions_ms),
        "decision_p95_ms": float(np.percentile(decisions_ms, 95)) if decisions_ms else None,
        "cpu_s": _mean(episode.cpu_s for episode in episodes),
    }


def _ratio(trials: Sequence[TrialRecord], first: str, planner: str) -> dict[str, Any]:
    paired = [trial.episodes for trial in trials if first in trial.episodes]
    firsts_s, owns_s = ([pair[name].cost_s for pair in paired] for name in (first, planner))
    return {"paired_episodes": len(paired), **cost_ratio(firsts_s, owns_s)}


def cost_ratio(firsts_s: Sequence[float], owns_s: Sequence[float]) -> dict[str, Any]:
    """Return the ratio of the means of paired costs, and its interval."""
    return {
        "cost_ratio": sum(firsts_s) / sum(owns_s) if any(owns_s) else None,
        "cost_ratio_interval": paired_interval(ratio_of_means, firsts_s, owns_s),
    }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
