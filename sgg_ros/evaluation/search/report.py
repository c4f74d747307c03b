"""What is written for people and their tools, from all that a folder holds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sgg_ros.evaluation.search.folder import PAGE, SUMMARY, TABLE, RunFolder
from sgg_ros.evaluation.search.records import FORMAT_VERSION, Box, EpisodeRecord, TrialRecord
from sgg_ros.evaluation.search.scores import scores
from sgg_ros.evaluation.search.tables import score_rows, write_episodes
from sgg_ros.files import replacing_together, write_json
from sgg_ros.views.page import write_page

# Of time, x, y and yaw in the page, where small whole numbers keep a thousand routes to a few megabytes.
_ROUTE_UNITS = 0.1, 0.01, 0.01, 0.02


def write_reports(folder: RunFolder, leading: Sequence[str] = ()) -> None:
    """Write the summary, table and page. The `leading` planners come first; ratios are to the very first."""
    trials = [folder.trials[seed] for seed in sorted(folder.trials)]
    held = sorted({name for trial in trials for name in trial.episodes})
    results = scores(trials, [name for name in dict.fromkeys([*leading, *held]) if name in held])
    reasons: dict[str, int] = {}
    data = {
        "run": folder.run.model_dump(),
        "planners": list(results),
        "table": score_rows(results),
        "routeUnits": _ROUTE_UNITS,
        "trials": [_trial(trial, list(results), reasons) for trial in trials],
    }
    scripts = "curves.js", "replay.js", "page.js"
    with replacing_together(folder.path) as drafts:
        write_json({"format_version": FORMAT_VERSION, "planners": results}, drafts / SUMMARY)
        write_episodes(trials, drafts / TABLE)
        write_page("search_report", scripts, data | {"reasons": list(reasons)}, drafts / PAGE)


def _trial(trial: TrialRecord, planners: Sequence[str], reasons: dict[str, int]) -> dict[str, Any]:
    episodes = [trial.episodes.get(name) for name in planners]
    return trial.model_dump(include={"seed", "world", "target", "map"}) | {
        "instances": [_footprint(box) for box in trial.instances],
        "things": [_footprint(box) for box in trial.things],
        "episodes": [episode and _episode(episode, reasons) for episode in episodes],
    }


def _footprint(box: Box) -> list[str | float]:
    return [box.label, *(round(length_m, 2) for length_m in (*box.position[:2], *box.size[:2]))]


def _episode(episode: EpisodeRecord, reasons: dict[str, int]) -> dict[str, Any]:
    """Return an episode's data for the page. `reasons` numbers each text once, and gains the new ones."""
    route = np.round(np.divide(episode.route, _ROUTE_UNITS)).astype(int)
    return episode.model_dump(include={"outcome", "correct", "position", "cost_s", "elapsed_s"}) | {
        "moves": np.diff(route, axis=0, prepend=0).ravel().tolist(),
        "reasons": [(round(at_s, 1), reasons.setdefault(why, len(reasons))) for at_s, why in episode.reasons],
    }
