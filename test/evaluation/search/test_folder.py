import json

import pytest
from evaluation.search.made_up_runs import RUN, episode, trial

from sgg_ros.errors import InputError
from sgg_ros.evaluation.search.folder import RunFolder, opened


def add(path, *trials, run=RUN):
    with opened(path, run) as folder:
        for one in trials:
            folder.add(one)


def test_a_trial_gains_planners_and_keeps_those_it_had(tmp_path):
    add(tmp_path, trial(7, {"a": episode(1)}))
    add(tmp_path, trial(7, {"b": episode(2)}))
    assert RunFolder.read(tmp_path).trials == {7: trial(7, {"a": episode(1), "b": episode(2)})}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"suite": {"name": "absent"}}, 'suite.name is "homes" there and "absent" here'),
        (
            {"settings": {"robot": {"camera_fov_deg": 90}}},
            "settings.robot.camera_fov_deg is 69.0 there and 90",
        ),
        ({"worlds": [{"name": "lab.yaml", "contents": "abd"}]}, "worlds.0.contents"),
        ({"worlds": []}, "lab.yaml"),
        ({"versions": {"numpy": "2.1"}}, "versions.numpy"),
    ],
)
def test_another_runs_folder_is_refused_with_the_difference(tmp_path, change, named):
    add(tmp_path, trial(7, {"a": episode()}))
    with pytest.raises(InputError, match=named):
        add(tmp_path, run=RUN.model_copy(update=change))
    assert RunFolder.read(tmp_path).run == RUN


@pytest.mark.parametrize(
    "other", [trial(7, {"b": episode()}, target="book"), trial(7, {"b": episode(route=[(0, 2, 2, 0)])})]
)
def test_episodes_of_different_draws_are_never_paired(tmp_path, other):
    with pytest.raises(InputError, match="seed 7 now draws another trial"):
        add(tmp_path, trial(7, {"a": episode()}), other)


def test_a_run_from_before_a_setting_is_resumed_only_at_its_default(tmp_path):
    add(tmp_path, trial(7, {"a": episode()}))
    add(tmp_path, run=RUN.model_copy(update={"settings": RUN.settings | {"perception": {"embed": False}}}))
    with pytest.raises(InputError, match="embed is false there and true here"):
        add(tmp_path, run=RUN.model_copy(update={"settings": RUN.settings | {"perception": {"embed": True}}}))


def test_a_run_that_never_began_does_not_hold_its_folder(tmp_path):
    add(tmp_path)
    add(tmp_path, run=RUN.model_copy(update={"worlds": []}))
    assert RunFolder.read(tmp_path).run.worlds == []


def test_a_folder_takes_one_run_at_a_time(tmp_path):
    with opened(tmp_path, RUN), pytest.raises(InputError, match="another run is at work"):
        add(tmp_path)
    add(tmp_path)


def test_a_users_own_files_are_not_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match=r"holds report\.html but no run\.json"):
        add(tmp_path)
    with pytest.raises(InputError, match="cannot write"):
        add(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("run.json", json.dumps({"format_version": 2}), "needs a newer sgg_ros"),
        ("trials/7.json", "{", r"7\.json: not JSON"),
        ("trials/7.json", "[]", r"7\.json"),
    ],
)
def test_a_newer_or_damaged_file_is_named(tmp_path, name, contents, cause):
    add(tmp_path, trial(7, {"a": episode()}))
    (tmp_path / name).write_text(contents)
    with pytest.raises(InputError, match=cause):
        add(tmp_path)
