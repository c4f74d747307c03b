import json
import subprocess
from pathlib import Path

import pytest
import yaml
from nodes.system import PREFIX, in_new_shell
from own_things import BLUE_MUG, TEAPOT, saved_photo, saved_room
from sensor_msgs.msg import CompressedImage
from sgg_ros.msg import Labels, Like

from sgg_ros.nodes.runtime.endpoints import LATCHED


@pytest.mark.long
def test_a_photo_in_the_goal_and_a_name_from_another_machine_each_find_their_thing(system):
    folder, likes = system.folder, system.listen(Like, "sgg/like", LATCHED)
    system.launch(target="none", world=str(saved_room(folder)), environment={"XDG_DATA_HOME": str(folder)})

    def command(*words):
        shell = in_new_shell(PREFIX / "bin/sgg-ros", *words, "--json", XDG_DATA_HOME=str(folder / "laptop"))
        with subprocess.Popen(**shell, stdout=subprocess.PIPE) as process:
            system.until(lambda: process.poll() is not None, 300)
            return json.load(process.stdout)

    photo = CompressedImage(data=saved_photo(TEAPOT, folder / "teapot.jpg").read_bytes())
    teapot = system.search("", 300, like=[photo]).result
    assert teapot.outcome == "found", teapot.message
    point = teapot.position.point
    assert (point.x, point.y) == pytest.approx(TEAPOT["position_m"], abs=0.15)

    command("things", "add", "Zoë's mug", saved_photo(BLUE_MUG, folder / "mug.jpg"))
    mug = command("search", "zoë's mug", "--robot", "--namespace", system.namespace, "--out", folder)
    assert mug["position"][:2] == pytest.approx(BLUE_MUG["position_m"], abs=0.15)
    system.until(lambda: likes[-1] == Like())  # no photo stays on the network
    for name in ("fusion_node", "planner_node"):
        assert "libtorch" not in Path(f"/proc/{system.processes[name].pid}/maps").read_text()

    refused = system.search("cup", like=[CompressedImage(data=b"text")]).result
    assert refused.outcome == "failed"
    assert refused.message.startswith("photo 1: not a readable image")


def test_a_thing_that_the_detector_has_no_class_for_is_found_by_its_name(system):
    heard = system.listen(Labels, "sgg/labels", LATCHED)
    system.launch(target="none", world=str(saved_room(system.folder)))
    teapot = system.search("the tea pot", 300).result
    assert teapot.outcome == "found", teapot.message
    point = teapot.position.point
    assert (point.x, point.y) == pytest.approx(TEAPOT["position_m"], abs=0.15)
    assert any("tea pot" in each.labels for each in heard)
    system.until(lambda: "tea pot" not in heard[-1].labels)


def test_a_word_whose_model_cannot_be_loaded_fails_the_search_and_not_the_node(system):
    broken = {"perception.word_detector": str(system.folder), "perception.survey": "never"}
    (file := system.folder / "params.yaml").write_text(
        yaml.safe_dump({"/**/sgg_node": {"ros__parameters": broken}})
    )
    system.launch(target="none", world=str(saved_room(system.folder)), params_file=str(file))
    failed = system.search("teapot", 120).result
    assert (failed.outcome, "config.json" in failed.message, failed.path_m) == ("failed", True, 0)
    assert system.search("cup", 120).result.outcome == "found"


def test_a_goals_words_become_the_prompt_of_an_open_vocabulary_detector(system):
    from prompted_models import saved_owl

    folder, heard = system.folder, system.listen(Labels, "sgg/labels", LATCHED)
    saved_owl(folder / "owl")
    parameters = {"/**/sgg_node": {"ros__parameters": {"perception.model": str(folder / "owl")}}}
    (folder / "params.yaml").write_text(yaml.safe_dump(parameters))
    system.launch(target="none", world=str(saved_room(folder)), params_file=str(folder / "params.yaml"))
    goal, feedback = system.send_goal("a red sharpener and mugs")
    system.until(lambda: feedback, 300)
    system.until(lambda: ["red sharpener", "cup", "person"] in [each.labels[:3] for each in heard])
    goal.cancel_goal_async()
    system.end_of(goal)
    system.until(lambda: "red sharpener" not in heard[-1].labels)
