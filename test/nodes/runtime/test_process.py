import subprocess
import sys
from pathlib import Path

import pytest
from nodes.system import in_new_shell
from std_srvs.srv import Trigger


def test_the_install_has_the_command_line():
    run = subprocess.run(**in_new_shell("sgg-ros", "--help"), capture_output=True, text=True, check=True)
    assert "search" in run.stdout


@pytest.mark.parametrize(
    ("executable", "parameters", "line"),
    [
        ("fusion_node", {"map_fram": "odom"}, "unknown key 'map_fram'; did you mean 'map_frame'?"),
        (
            "sgg_node",
            {"perception.min_scor": 0.5},
            "perception: unknown key 'min_scor'; did you mean 'min_score'",
        ),
        ("fusion_node", {"graph": "gone.json"}, "gone.json: No such file"),
        ("planner_node", {"search.planner": "best"}, "unknown planner 'best'; give one of graph, sarp"),
        ("planner_node", {"within": "kitchen"}, "within confines the search for target, and there is none"),
        ("sim_node", {"world": "house.sdf"}, "parameters: house.sdf: an SDF world needs sim:=gazebo"),
        ("camera_node", {"rate_hz": -1}, "rate_hz: Input should be greater than or equal to 0.1"),
        ("camera_node", {"recording": "/no/such/folder"}, "/no/such/folder: No such file or directory"),
    ],
)
def test_bad_input_is_one_line_and_status_2(system, executable, parameters, line):
    system.run(executable, **parameters)
    system.processes[executable].wait(30)
    assert system.processes.pop(executable).returncode == 2
    [logged] = system.log(executable).splitlines()
    assert line in logged


def test_a_malformed_parameter_file_is_bad_input_and_no_crash_to_restart_from(system, tmp_path):
    (file := tmp_path / "my pärams.yaml").write_text("map_frame: odom")
    system.launch(["fusion_node"], params_file=str(file))
    assert system.processes.pop("fusion_node").wait(30) == 2
    last = system.log("fusion_node").splitlines()[-1]
    assert last.endswith("my pärams.yaml'. Error: Cannot have a value before ros__parameters at line 1")


def segments():
    return set(Path("/dev/shm").glob("fast*_" + "[0-9a-f]" * 16))


def ending_of(trait):
    command = in_new_shell(sys.executable, Path(__file__).with_name("awkward_node.py"), trait)
    return subprocess.run(**command, capture_output=True, text=True, timeout=60)


def test_the_last_save_waits_for_a_long_callback():
    end = ending_of("busy")
    assert (end.returncode, end.stdout.split()) == (0, ["worked", "saved"])


def test_a_node_that_is_still_starting_ends_dds_before_it_exits():
    before, end = segments(), ending_of("starting")
    assert (end.returncode, end.stderr, segments() - before) == (0, "", set())


def test_a_node_that_crashes_ends_with_status_3():
    end = ending_of("crashing")
    assert (end.returncode, "ZeroDivisionError" in end.stderr) == (3, True)


@pytest.mark.parametrize("executable", ["fusion_node", "planner_node", "sim_node"])
def test_a_node_has_no_shared_memory_port_that_a_killed_process_could_leave_locked(system, executable):
    system.run(executable, **({"perception": "oracle"} if executable == "sim_node" else {}))
    system.until_active(executable)
    # The process that listens on a port holds a file beside it open.
    files = Path(f"/proc/{system.processes[executable].pid}/fd").iterdir()
    assert [name for file in files if "_port" in (name := file.resolve().name)] == []


def test_ctrl_c_frees_the_shared_memory(system):
    before = segments()
    system.run("fusion_node")
    system.call(Trigger, "sgg/reset")
    system.interrupt("fusion_node")
    assert not segments() - before


def test_a_node_answers_while_the_detector_loads_and_ctrl_c_is_clean(system):
    system.run("sgg_node", **{"perception.optimize": False})
    process = system.processes["sgg_node"]
    assert system.state("sgg_node") == "configuring"
    system.says("sgg_node", "loading")
    system.until(lambda: "libtorch" in Path(f"/proc/{process.pid}/maps").read_text())
    system.interrupt("sgg_node")
    assert process.returncode == 0


def test_the_installed_command_can_start_workers(tmp_path):
    options = "--planners", "graph", "--seed", "1", "--episodes", "1", "--out", tmp_path
    assert subprocess.run(**in_new_shell("sgg-ros", "eval", "search", *options)).returncode == 0


def test_a_thread_that_publishes_while_the_node_ends_logs_no_error():
    end = ending_of("late")
    assert (end.returncode, end.stdout.split(), end.stderr) == (0, ["survived"], "")
