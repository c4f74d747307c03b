"""The nodes and commands as clients of a real Fast DDS discovery server, as on a TurtleBot 4."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from nodes.system import PREFIX, in_new_shell

pytest.importorskip("nav2_msgs")
from nodes.test_robots import launch, outcome

PREFIX_0 = "44.53.00.5f.45.50.52.4f.53.49.4d.41"  # that of the first server in ROS_DISCOVERY_SERVER
LOCATORS = """<metatrafficUnicastLocatorList>
  <locator><udpv4><address>127.0.0.1</address><port>11811</port></udpv4></locator>
</metatrafficUnicastLocatorList>"""
PROFILE = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="test" is_default_profile="true"><rtps>{}</rtps></participant>
</profiles>"""
SERVER = f"""<prefix>{PREFIX_0}</prefix><builtin>
  <discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>{LOCATORS}
</builtin>"""
CLIENT = f"""<builtin><discovery_config>
  <discoveryProtocol>CLIENT</discoveryProtocol>
  <discoveryServersList><RemoteServer prefix="{PREFIX_0}">{LOCATORS}</RemoteServer></discoveryServersList>
</discovery_config></builtin>"""
ANYWHERE = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}  # ROS's default; the network is loopback alone


@pytest.fixture(params=["variable", "profile"])
def client(request, system):
    """The environment of a plain client, beside a server and a robot. A profile overrules variables."""

    def with_profile(name, settings):
        (file := system.folder / f"{name}.xml").write_text(PROFILE.format(settings))
        return ANYWHERE | {"FASTRTPS_DEFAULT_PROFILES_FILE": str(file)}

    by_variable = ANYWHERE | {"ROS_DISCOVERY_SERVER": "127.0.0.1:11811", "ROS_SUPER_CLIENT": "False"}
    script = Path(__file__).with_name("discovery_peers.py")
    with ExitStack() as peers:
        for role, environment in ("server", with_profile("server", SERVER)), ("robot", by_variable):
            words = sys.executable, script, role, system.namespace
            command = in_new_shell(*words, PYTHONPATH=str(script.parents[1]), **environment)
            peers.callback(peers.enter_context(subprocess.Popen(**command, stdin=subprocess.PIPE)).terminate)
        yield by_variable if request.param == "variable" else with_profile("client", CLIENT)
        system.interrupt(*system.processes)


def test_the_doctor_a_search_its_photo_and_the_simulation_guard_work(system, client, tmp_path):
    def run(*words):
        words = PREFIX / "bin/sgg-ros", *words, "--robot", "--json", "--namespace", system.namespace
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return outcome(subprocess.Popen(**in_new_shell(*words, **client), **pipes))

    launch(system, environment=client)
    status, report = run("doctor", "--wait-s", "40")
    details = {check["name"]: check["detail"] for check in report["checks"]}
    failed = [check["detail"] for check in report["checks"] if not check["ok"]]
    assert (status, details["nodes"]) == (0, "all running"), "; ".join(failed)
    if "ROS_DISCOVERY_SERVER" in client:
        assert "/other/rgb" in str(run("doctor", "--wait-s", "4", "--color-topic", "rgb")[1])

    status, result = run("search", "cup", "--out", tmp_path)
    assert (status, bool(result["photo"])) == (0, True), result

    system.launch(["sim_node"], environment=client, perception="oracle")
    system.until(lambda: "shares these names" in str(run("search", "cup", "--out", tmp_path)))
