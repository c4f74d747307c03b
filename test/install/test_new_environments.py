"""Each way to install, really done, outside the checkout. A full environment takes 6 GB meanwhile."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from sgg_ros.files import DATA
from sgg_ros.libraries import libraries

pytestmark = pytest.mark.long

ROOT = Path(__file__).parents[2]
PHOTO = DATA / "calibration/check_0.jpg"
# Any look-up or connection that leaves the computer is noted, by every Python that the command starts.
LISTENER = """
import sys
def note(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host not in (None, "localhost", "127.0.0.1", "::1"):
            print(host, file=open({log!r}, "a"))
sys.addaudithook(note)
"""


@pytest.fixture
def home():
    with TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def source(home):
    """A repository of what the checkout holds now."""
    copy = home / "source"
    for name in run("git", "ls-files", "-co", "--exclude-standard", "-z", cwd=ROOT).stdout.split("\0"):
        if name and (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for words in ["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "--message", "All"]:
        run("git", *words, cwd=copy)
    return copy


def run(*command, cwd, status=0, **variables):
    """In a user's shell, which knows nothing of the checkout."""
    inherited = {
        k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS", "HF_HUB_OFFLINE"))
    }
    paths = inherited.get("PYTHONPATH", "").split(":")
    inherited["PYTHONPATH"] = ":".join(p for p in paths if p and not Path(p).is_relative_to(ROOT))
    environment = inherited | {"PIP_COMPILE": "false"} | {k: str(v) for k, v in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def installed(home, requirement):
    run(sys.executable, "-m", "venv", home / "venv", cwd=home)
    run(home / "venv/bin/pip", "install", requirement, cwd=home, PYTHONPATH="")
    shutil.rmtree(home / "source")
    return home / "venv/bin/sgg-ros"


def assert_finds_the_banana(*program, **options):
    result = json.loads(run(*program, "search", "banana", "--json", **options).stdout)
    assert (result["outcome"], result["correct"]) == ("found", True)


def test_a_git_url_installs_the_whole_product(home, source):
    program = installed(home, f"git+{source.as_uri()}")
    assert_finds_the_banana(program, cwd=home)
    run(program, "doctor", cwd=home)


def test_a_wheel_does_too_and_after_one_run_needs_no_network(home, source):
    run(sys.executable, "-m", "build", "--outdir", home, source, cwd=home)
    program = installed(home, next(home.glob("*.whl")))
    new_user = {"cwd": home, "XDG_CACHE_HOME": home / "cache", "XDG_DATA_HOME": home / "data"}
    new_user |= {"HF_HUB_CACHE": home / "models"}
    run(program, "doctor", "--download", **new_user)

    (home / "sitecustomize.py").write_text(LISTENER.format(log=str(home / "hosts")))
    offline = ROOT / "scripts/isolated.sh", "env", "-u", "HF_HUB_OFFLINE", f"PYTHONPATH={home}"
    assert_finds_the_banana(*offline, program, **new_user)
    shutil.copy(home / "out/search/found.png", home / "found.png")
    run(*offline, program, "things", "add", "snack", "found.png", **new_user)
    (home / "embed.yaml").write_text("perception: {embed: true, optimize: false}")
    for words in (
        ["detect", PHOTO],
        ["detect", PHOTO, "--config", "embed.yaml"],
        ["describe", PHOTO],
        ["doctor"],
    ):
        run(*offline, program, *words, **new_user)
    assert not (home / "hosts").exists()


def test_a_colcon_install_outlives_its_source_first_for_a_robot_then_whole(home, source):
    prefix = home / "prefix"
    sourced = "bash", "-c", f'source {prefix}/install/setup.bash && exec "$@"', "bash"
    run("make", "robot", f"PREFIX={prefix}", cwd=source)
    source.rename(home / "away")
    shutil.rmtree(prefix / "build")

    absent = [library.module for library in libraries("workstation")]
    code = f"import importlib.util as u; print([name for name in {absent} if u.find_spec(name)])"
    assert run(prefix / ".venv/bin/python", "-I", "-c", code, cwd=home).stdout == "[]\n"
    run(*sourced, "sgg-ros", "doctor", cwd=home)
    shutil.copy(ROOT / "test/graph/graph_v1.json", home / "home.json")
    assert "cup" in run(*sourced, "sgg-ros", "query", "home.json", "cup", cwd=home).stdout
    (line,) = run(*sourced, "sgg-ros", "search", "banana", cwd=home, status=2).stderr.splitlines()
    assert line.startswith("sgg-ros: this needs ")

    # These start the nodes, `doctor --robot` and `search --robot` from whichever install is sourced.
    chosen = "-k", "test_a_video_is_streamed or test_with_no_target_it_maps or test_it_finds_a_cup"
    tests = (
        sys.executable,
        "-m",
        "pytest",
        *chosen,
        "test/nodes/test_camera_node.py",
        "test/nodes/test_robots.py",
    )
    done = run("scripts/isolated.sh", *sourced, *tests, cwd=home / "away", PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    assert "3 passed" in done.stdout
    node = prefix / "install/sgg_ros/lib/sgg_ros/sgg_node"
    assert "this needs " in run(ROOT / "scripts/isolated.sh", *sourced, node, cwd=home, status=2).stderr

    (home / "away").rename(source)
    run("make", "ros", f"PREFIX={prefix}", cwd=source)
    shutil.rmtree(source)
    assert_finds_the_banana(*sourced, "sgg-ros", cwd=home)


@pytest.mark.parametrize(("python", "glibc"), [("3.10", "2_35"), ("3.12", "2_39")])
@pytest.mark.parametrize("groups", [["robot"], ["robot", "workstation"]], ids="+".join)
def test_the_libraries_resolve_on_aarch64_for_ubuntu_22_and_24(groups, python, glibc):
    target = "--python-version", python, "--python-platform", f"aarch64-manylinux_{glibc}"
    wheels = "--only-binary", ":all:", "--no-binary", "pomdp-py", "--no-python-downloads"
    files = [f"requirements/{group}.txt" for group in groups]
    pins = run(sys.executable, "-m", "uv", "pip", "compile", *target, *wheels, *files, cwd=ROOT).stdout
    assert "\npomdp-py==" in pins
    assert ("\ntorch==" in pins) == ("workstation" in groups)


@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
@pytest.mark.parametrize(("python", "glibc"), [("3.10", "2_35"), ("3.12", "2_39")])
def test_every_extra_resolves_for_ubuntu_22_and_24(python, glibc, processor):
    target = "--python-version", python, "--python-platform", f"{processor}-manylinux_{glibc}"
    uv = sys.executable, "-m", "uv", "pip", "compile", "--no-python-downloads"
    assert "\nimport-linter==" in run(*uv, *target, "--all-extras", "pyproject.toml", cwd=ROOT).stdout


def test_a_symlink_install_gives_executables_that_run(home, source):
    underlay = "true" if "ROS_DISTRO" in os.environ else f"source {sys.prefix}-ros/local_setup.bash"
    build = f"colcon build --symlink-install --paths . --cmake-args -DSGG_ROS_PYTHON={sys.executable}"
    path = f"{sys.prefix}-ros/bin:/usr/bin:/bin"
    run("bash", "-c", f"{underlay} && {build} -DBUILD_TESTING=OFF", cwd=source, PATH=path)
    nodes = list(source.glob("install/sgg_ros/lib/sgg_ros/*_node"))
    assert [os.access(node, os.X_OK) for node in nodes] == [True] * 6
    query = "source install/setup.bash && install/sgg_ros/bin/sgg-ros query test/graph/graph_v1.json cup"
    assert "cup" in run("bash", "-c", query, cwd=source).stdout
