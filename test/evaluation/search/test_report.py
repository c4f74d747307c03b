import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from browser import in_browser
from evaluation.search.made_up_runs import RUN, episode, trial

from sgg_ros.evaluation.search.folder import RunFolder
from sgg_ros.evaluation.search.report import write_reports

SAMPLE = Path(__file__).with_name("run_v1")
MARKUP = "</script><b>$data"


def written(path, *trials, leading=()):
    write_reports(RunFolder(path, RUN, {one.seed: one for one in trials}), leading)
    return rows(path)


def rows(path):
    with (path / "episodes.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_folder_of_format_1_gives_the_reports_that_it_gave_then(tmp_path):
    write_reports(RunFolder.read(shutil.copytree(SAMPLE, tmp_path / "run")))
    for then, now in zip(rows(SAMPLE), rows(tmp_path / "run"), strict=True):
        assert then.items() <= now.items()
    then, now = (json.loads((path / "summary.json").read_text()) for path in (SAMPLE, tmp_path / "run"))
    for name, scores in then["planners"].items():
        assert all(now["planners"][name][key] == pytest.approx(value) for key, value in scores.items())


def test_reports_cover_all_that_the_folder_holds_in_order(tmp_path):
    trials = trial(10, {"z": episode(), "b": episode()}), trial(9, {"a": episode()})
    table = written(tmp_path, *trials, leading=["never ended", "z"])
    assert [(row["seed"], row["planner"]) for row in table] == [("9", "a"), ("10", "b"), ("10", "z")]
    assert list(json.loads((tmp_path / "summary.json").read_text())["planners"]) == ["z", "a", "b"]


def test_the_table_says_whether_the_target_had_moved_if_the_run_noted_it(tmp_path):
    noted = [{"moved": True}, {"moved": False}, {}]
    table = written(tmp_path, *(trial(n, {"a": episode()}, **keys) for n, keys in enumerate(noted)))
    assert [row["moved"] for row in table] == ["True", "False", ""]


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "-x", "@home", "007", "3-4", 'küche, "neu"\n']
    lost = episode(position=(-1.5, 0, 0))
    table = written(tmp_path, *(trial(n, {name: lost}, world=name) for n, name in enumerate(names)))
    expected = ["'=1+1", "'-x", "'@home", "'007", "'3-4", 'küche, "neu"\n']
    assert [row["world"] for row in table] == [row["planner"] for row in table] == expected
    assert table[0]["x_m"] == "-1.5"


def test_the_page_stands_alone_and_names_are_only_data(tmp_path):
    written(tmp_path, trial(0, {MARKUP: episode(reasons=[(0, MARKUP)])}, world=MARKUP))
    page = (tmp_path / "report.html").read_text("utf-8")
    data, _ = re.findall(r"<script[^>]*>(.*?)</script>", page, re.S)
    assert "<" not in data
    assert json.loads(data)["planners"] == [MARKUP]
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|src=|href=", page)


def test_two_hundred_trials_of_six_planners_take_a_few_megabytes(tmp_path):
    route = np.random.default_rng(0).uniform((0.5, -0.5, -0.5, -0.5), (1, 0.5, 0.5, 0.5), (150, 4)).cumsum(0)
    long = episode(route=route.tolist(), reasons=[(n * 4, f"cup: often on table {n}") for n in range(30)])
    written(tmp_path, *(trial(seed, dict.fromkeys("abcdef", long)) for seed in range(200)))
    assert (tmp_path / "report.html").stat().st_size < 4e6


def test_the_replay_shows_the_pose_and_the_reason_at_the_sliders_time(tmp_path):
    route = [(0, 1, 1, 3.0), (2, 2, 1, 3.0), (4, 2, 2, -3.0)]
    driven = episode(4, route=route, reasons=[(0, "first"), (2, MARKUP)])
    lost = episode(100, correct=False)
    written(tmp_path, trial(0, {MARKUP: lost}), trial(1, {MARKUP: driven, "b": episode(2)}, world=MARKUP))
    script = """element("trial").selectedIndex = 1;
        element("trial").dispatchEvent(new Event("change"));
        const reasons = [1, 3].map((time) => {
            element("time").value = time;
            element("time").dispatchEvent(new Event("input"));
            return panels[0].reason.textContent;
        });
        return [
            reasons,
            routeUntil(panels[0].route, 3).at(-1),
            [...document.querySelectorAll("figcaption")].map((caption) => caption.textContent),
            successCurve(episodesOf(null, 0), 10),
            [element("scores").rows[0].cells[1], element("trial").options[1]].map((one) => one.textContent),
        ]"""
    reasons, pose, captions, curve, names = in_browser(tmp_path / "report.html", script)
    assert reasons == ["first", MARKUP]
    assert pose == pytest.approx([3, 2, 1.5, np.pi], abs=0.01)
    assert captions == [f"{MARKUP}: found after 4 s", "b: found after 2 s"]
    assert names == [MARKUP, f"1: cup in {MARKUP}"]
    assert curve == [[0, 0], [4, 0], [4, 0.5], [10, 0.5]]
