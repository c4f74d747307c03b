import pytest
from nodes.system import CONFIG

from sgg_ros.errors import InputError
from sgg_ros.nodes.launching import transports
from sgg_ros.nodes.launching.plan import plan_launch


def planned(environment=(), **arguments):
    plan = plan_launch({"sim": "none", **arguments}, CONFIG, dict(environment), ())
    return {process.executable: process for process in plan.processes}, " ".join(plan.notes)


def test_the_receivers_profile_yields_to_the_users_and_to_the_kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(transports, "_BUFFER_LIMIT", limit := tmp_path / "rmem_max")
    limit.write_text("4194304\n")
    assert planned()[0]["sgg_node"].environment["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("receiver.xml")
    assert not planned({"FASTDDS_DEFAULT_PROFILES_FILE": "mine.xml"})[0]["sgg_node"].environment
    limit.write_text("212992\n")
    processes, notes = planned()
    assert not processes["sgg_node"].environment
    assert "sysctl -w net.core.rmem_max" in notes


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ({"video": "v.mp4", "relay": "true"}, "only one of"),
        ({"calibration": "c.yaml"}, "calibration needs video or recording"),
        ({"sim": "builtin", "video": "v.mp4"}, "needs sim:=none"),
    ],
)
def test_camera_arguments_that_do_not_go_together_are_refused(arguments, line):
    with pytest.raises(InputError, match=line):
        planned(**arguments)
