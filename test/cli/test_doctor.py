import json
import os
import subprocess
import sys

import pytest


def without_ros(*words, **environment):
    command = [sys.executable, "-I", "-m", "sgg_ros.cli", *words]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_ros_is_needed_only_for_a_robot():
    assert without_ros("doctor").returncode == 0
    done = without_ros("doctor", "--robot", "--json")
    ros = next(check for check in json.loads(done.stdout)["checks"] if check["name"] == "ros")
    assert (done.returncode, ros["ok"], "make ros" in ros["fix"]) == (1, False, True)


def test_what_is_missing_comes_with_its_fix(tmp_path):
    done = without_ros("doctor", SGG_ROS_FURNITURE=str(tmp_path), HF_HUB_CACHE=str(tmp_path))
    assert done.returncode == 1
    assert "fix: sudo apt install sweethome3d-furniture" in done.stdout
    assert "has not been downloaded" in done.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--robot"], "needs ROS"), (["--robot", "--seed", "3"], "takes no"), (["--reject"], "need --robot")],
)
def test_a_search_that_cannot_reach_a_robot_says_why_in_one_line(words, cause):
    done = without_ros("search", "mug", *words)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (2, 1, True)
