from pathlib import Path
from xml.etree import ElementTree

import pytest
from nodes.system import CONFIG

from sgg_ros.nodes.launching import transports
from sgg_ros.nodes.launching.plan import plan_launch

EMPTY_PROFILE = """<dds><profiles>
  <participant profile_name="robot" is_default_profile="true"> <rtps/> </participant>
</profiles></dds>"""


def added(environment):
    [process] = plan_launch({"sim": "none", "nodes": "sgg_node"}, CONFIG, environment, ()).processes
    return process.environment


@pytest.mark.parametrize("variable", ["FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"])
def test_a_profile_that_sets_nothing_gives_way_to_ours(tmp_path, monkeypatch, variable):
    monkeypatch.setattr(transports, "allows_large_buffers", lambda: True)
    (file := tmp_path / "robot.xml").write_text(EMPTY_PROFILE)
    assert added({variable: str(file)})[variable].endswith("camera_receiver.xml")
    file.write_text(EMPTY_PROFILE.replace("<rtps/>", "<rtps><name>mine</name></rtps>"))
    assert added({variable: str(file)}) == {}


def test_cyclone_dds_asks_for_a_large_buffer_and_keeps_the_users_settings():
    environment = added({"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp", "CYCLONEDDS_URI": "/etc/robot.xml"})
    ours, theirs = environment["CYCLONEDDS_URI"].split(",")
    assert ('<SocketReceiveBufferSize max="16MiB"/>' in ours, theirs) == (True, "/etc/robot.xml")


def test_the_profiles_for_fast_dds_3_differ_only_in_spelling():
    files = list(Path(transports.__file__).parent.with_name("fastdds3").iterdir())
    assert len(files) == 2
    for file in files:
        older = ElementTree.canonicalize(from_file=file.parents[1] / file.name)
        assert ElementTree.canonicalize(from_file=file) == older.replace(
            "heartbeatPeriod", "heartbeat_period"
        )


def test_the_relays_profile_is_the_receivers_and_the_links(tmp_path, monkeypatch):
    def parts(file):
        return [ElementTree.tostring(part).strip() for part in ElementTree.parse(file).getroot()]

    def profile(executable, is_relayed):
        return transports.for_receiving(executable, is_relayed, {})["FASTRTPS_DEFAULT_PROFILES_FILE"]

    monkeypatch.setattr(transports, "_BUFFER_LIMIT", limit := tmp_path / "rmem_max")
    limit.write_text("4194304")
    relay, receiver = parts(profile("camera_node", True)), parts(profile("sgg_node", False))
    limit.write_text("212992")
    assert relay == receiver[:-1] + parts(profile("camera_node", True)) == parts(profile("sgg_node", True))
