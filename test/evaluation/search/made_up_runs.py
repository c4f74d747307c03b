"""Records with chosen numbers, for tests that need no search."""

from sgg_ros.evaluation.search.records import EpisodeRecord, RunRecord, TrialRecord

RUN = RunRecord(
    format_version=1,
    suite={"name": "homes"},
    worlds=[{"name": "lab.yaml", "contents": "abc"}],
    perception="oracle",
    settings={"robot": {"camera_fov_deg": 69.0}},
    versions={"numpy": "2.0"},
)


def episode(cost_s=10.0, **changes):
    values = {"outcome": "found", "correct": True, "position": (3, 2, 1), "confidence": 0.99}
    values |= {"cost_s": cost_s, "elapsed_s": cost_s, "limit_s": 100, "path_m": 4, "cpu_s": 1}
    values |= {"decisions_ms": [1], "route": [(0, 1, 1, 0)], "reasons": [], "code": "c0"}
    return EpisodeRecord(**values | changes)


def trial(seed, episodes, **changes):
    values = {"format_version": 1, "seed": seed, "world": "lab", "target": "cup", "episodes": episodes}
    values |= {"shortest_m": 2, "in_sight": True, "instances": [], "things": []}
    return TrialRecord(**values | {"map": {"png": "", "origin_m": (0, 0), "size_m": (4, 3)}} | changes)
