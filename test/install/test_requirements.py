"""What is declared covers what is imported, and a missing library is named with its fix."""

import ast
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from sgg_ros.files import DATA
from sgg_ros.libraries import GROUPS, Library, libraries

ROOT = Path(__file__).parents[2]
GRAPH = ROOT / "test/graph/graph_v1.json"
WITHOUT = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in {} else find(name, *rest)
from sgg_ros.cli import main
main()
"""


def test_each_import_is_a_listed_library_or_a_package_of_package_xml():
    imported = set()
    for path in [*ROOT.glob("sgg_ros/**/*.py"), *ROOT.glob("launch/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    package = ElementTree.parse(ROOT / "package.xml").getroot()
    declared = {each.text for each in package if each.tag in ("depend", "exec_depend")}
    declared |= {library.module for group in GROUPS for library in libraries(group)}
    # Gazebo's bindings run on Gazebo's own Python. zstd is in the standard library from Python 3.14.
    others = {"sgg_ros", "gz", "backports", "compression"}
    assert imported - declared - sys.stdlib_module_names - others == set()


@pytest.mark.parametrize(
    ("oldest", "version", "accepted"),
    [
        ("2.5.0a0", "2.5.0a0+872d972e41.nv24.08", True),
        ("4.5.4", "4.10.0-dev", True),
        ("2.5.0a0", "2.3.0", False),
    ],
)
def test_versions_compare_as_numbers(oldest, version, accepted):
    assert Library("any", oldest).accepts(version) == accepted


def on_a_robot(*words, cwd):
    code = WITHOUT.format([library.module for library in libraries("workstation")])
    command = [sys.executable, "-c", code, *words]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_the_doctor_is_content_with_a_robots_libraries_and_says_how_to_get_the_rest(tmp_path):
    done = on_a_robot("doctor", "--json", cwd=tmp_path)
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    assert (done.returncode, checks["libraries"]["ok"], checks["perception"]["ok"]) == (0, True, False)
    assert "torch, torchvision" in checks["perception"]["detail"]
    assert checks["perception"]["fix"].endswith("workstation.txt")


@pytest.mark.parametrize(
    "words",
    [
        ["search", "banana"],
        ["detect", DATA / "calibration/check_0.jpg"],
        ["export", GRAPH, "--out", "home.ply"],
    ],
)
def test_a_command_that_needs_more_says_so_in_one_line(words, tmp_path):
    done = on_a_robot(*words, cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line.startswith("sgg-ros: this needs ")) == (2, True)
    assert line.endswith("workstation.txt")


def wheel(folder, name, version, module, *needs):
    about = f"{name.replace('-', '_')}-{version}"
    with zipfile.ZipFile(folder / f"{about}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{module}.py", f"__version__ = {version!r}")
        fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {need}" for need in needs)]
        archive.writestr(f"{about}.dist-info/METADATA", "\n".join(["Metadata-Version: 2.1", *fields]))
        archive.writestr(f"{about}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr(f"{about}.dist-info/RECORD", "")


def versions_after_make(tmp_path, there):
    """Of cv2, torch, torchvision, timm and numpy. `there` are in the user's site, with no record of pip's."""
    site = tmp_path / "user/lib/python{}.{}/site-packages".format(*sys.version_info)
    site.mkdir(parents=True)
    for module, version in there.items():
        (site / f"{module}.py").write_text(f"__version__ = {version!r}")
    wheel(tmp_path, "opencv-python-headless", "5.0.0", "cv2", "numpy>=2")
    wheel(tmp_path, "torch", "2.9.0", "torch")
    wheel(tmp_path, "torchvision", "0.24.0", "torchvision", "torch==2.9.0")
    wheel(tmp_path, "timm", "1.0.0", "timm", "torch", "torchvision")
    wheel(tmp_path, "numpy", "1.26.4", "numpy")
    wheel(tmp_path, "numpy", "2.2.0", "numpy")
    modules = ["cv2", "torch", "torchvision", "timm", "numpy"]
    wanted = [f"{e.name}>={e.oldest}" for group in GROUPS for e in libraries(group) if e.module in modules]

    environment = os.environ | {"PYTHONUSERBASE": str(tmp_path / "user"), "PYTHONPATH": str(ROOT)}
    make = [sys.executable, ROOT / "scripts/make_venv.py", tmp_path / "new é"]
    subprocess.run([*make, "--no-index", "--find-links", tmp_path, *wanted], env=environment, check=True)
    code = f"print(*(__import__(name).__version__ for name in {modules}))"
    return subprocess.check_output([tmp_path / "new é/bin/python", "-c", code], env=environment, text=True)


def test_a_jetsons_torch_and_opencv_are_kept_with_a_numpy_that_suits_them(tmp_path):
    jetson = {"cv2": "4.8.0", "torch": "2.5.0a0+872d972e41.nv24.08", "torchvision": "0.20.0a0+afc54f7"}
    found = versions_after_make(tmp_path, jetson | {"numpy": "1.21.5"})
    assert found.split() == [*jetson.values(), "1.0.0", "1.26.4"]


@pytest.mark.long
def test_a_torch_that_no_torchvision_suits_is_not_kept(tmp_path):
    found = versions_after_make(tmp_path, {"torch": "2.6.0+cpu"})
    assert found.split() == ["5.0.0", "2.9.0", "0.24.0", "1.0.0", "2.2.0"]


@pytest.mark.parametrize(
    ("target", "gets_test_tools"),
    [("demo", False), ("ros", False), ("robot", False)]
    + [(target, True) for target in ("test", "lint", "test-ros", "test-gazebo", "test-long")],
)
def test_only_the_targets_that_test_install_test_tools(target, gets_test_tools):
    # In this mode make runs nothing, and prints all that the target depends on.
    command = ["make", "--dry-run", "--always-make", "MAKE=true", "PYTEST=true", target]
    plan = subprocess.check_output(command, cwd=ROOT, env={"PATH": os.environ["PATH"]}, text=True)
    assert (".[test]" in plan) == gets_test_tools
