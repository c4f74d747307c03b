"""Results as rows: planners for people to read, and episodes for spreadsheets."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sgg_ros.evaluation.search.records import EpisodeRecord, TrialRecord
from sgg_ros.evaluation.search.scores import spl
from sgg_ros.files import replacing

# Heading: the score, its format, and its interval.
_SCORES = {
    "episodes": ("episodes", "d", None),
    "success": ("success", ".1%", "success_interval"),
    "success if in sight": ("success_in_sight", ".1%", None),
    "false reports": ("false_report", ".1%", None),
    "not found": ("not_found", ".1%", None),
    "timeouts": ("timeout", ".1%", None),
    "failures": ("failed", ".1%", None),
    "collisions an episode": ("collisions", ".2f", None),
    "cost, s": ("cost_s", ".1f", "cost_interval_s"),
    "cost of successes, s": ("success_cost_s", ".1f", None),
    "first's cost / its cost": ("cost_ratio", ".2f", "cost_ratio_interval"),
    "SPL": ("spl", ".2f", None),
    "decision, ms": ("decision_ms", ".1f", None),
    "95th percentile, ms": ("decision_p95_ms", ".1f", None),
    "CPU an episode, s": ("cpu_s", ".2f", None),
}
_COLUMNS = (  # of episodes.csv
    *("seed", "planner", "world", "target", "in_sight", "outcome", "correct", "cost_s", "elapsed_s"),
    *("limit_s", "path_m", "shortest_m", "spl", "confidence", "x_m", "y_m", "z_m"),
    *("decisions", "decision_ms", "cpu_s", "code", "format_version", "moved", "failed_drives", "collisions"),
)


def score_rows(scores: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """A column a planner, under a row of their names."""
    rows = [[heading, *(_cell(own, *how) for own in scores.values())] for heading, how in _SCORES.items()]
    return [["", *scores], *rows]


def score_lines(scores: Mapping[str, Mapping[str, Any]]) -> list[str]:
    rows = score_rows(scores)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] + ["In brackets: 95% intervals."]


def write_episodes(trials: Iterable[TrialRecord], path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, _COLUMNS, extrasaction="ignore")
        table.writeheader()
        for trial in sorted(trials, key=lambda trial: trial.seed):
            table.writerows(_row(trial, *named) for named in sorted(trial.episodes.items()))


def _cell(own: Mapping[str, Any], key: str, style: str, interval: str | None) -> str:
    ends: Sequence[float] | None = own[interval] if interval else None
    text = "-" if own[key] is None else format(own[key], style)
    return f"{text} ({ends[0]:{style}} to {ends[1]:{style}})" if ends else text


def _row(trial: TrialRecord, planner: str, episode: EpisodeRecord) -> dict[str, object]:
    times_ms = episode.decisions_ms
    row = dict(trial) | dict(episode) | dict(zip(("x_m", "y_m", "z_m"), episode.position or (), strict=False))
    row |= {"planner": planner, "spl": spl(trial, episode), "decisions": len(times_ms)}
    row |= {"decision_ms": sum(times_ms) / len(times_ms) if times_ms else None}
    return {column: _for_spreadsheets(value) for column, value in row.items()}


def _for_spreadsheets(value: object) -> object:
    """Text that starts with anything but a letter could be taken for a formula, a number or a date."""
    if isinstance(value, str):
        return value if value[:1].isalpha() else "'" + value
    return round(value, 4) if isinstance(value, float) else value
