"""Past a limit of docs/limits.md, the refusal comes before the memory is spent."""

import struct
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import oversized
import pytest
from pydantic import RootModel

from sgg_ros import files, settings
from sgg_ros.errors import InputError
from sgg_ros.graph import enrolled, graph_file, vocabulary
from sgg_ros.sensing import camera, occupancy, photos
from sgg_ros.sensing.image_decoding import color_from_msg, depth_from_msg
from sgg_ros.sensing.images import read_color
from sgg_ros.sensing.map_file import read_map
from sgg_ros.sensing.messages import map_from_msg
from sgg_ros.sensing.poses import Pose2D

PIXELS, ALIASES = "limit of 89,478,485 pixels", "aliases.yaml: line 6: aliases repeat more than the limit"
BOMB = oversized.png(9500, 9500)


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    oversized.write_all(folder := tmp_path_factory.mktemp("oversized"))
    with ProcessPoolExecutor(1, get_context("spawn"), oversized.cap_memory, [folder]) as pool:
        yield lambda *call: pool.submit(*call).result()


def test_the_cap_holds(capped):
    with pytest.raises(MemoryError):
        capped(np.ones, 300 * 10**6, np.uint8)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("detect bomb.png", f"bomb.png: .*{PIXELS}"),
        ("detect huge.pgm", PIXELS),
        ("detect wide.png", "32,000 a side"),
        ("describe bomb.png", PIXELS),
        ("things add mug bomb.png", PIXELS),
        ("query home.json --like bomb.png", PIXELS),
        ("search --like bomb.png", PIXELS),
        ("map frames --out out.json", PIXELS),
        ("train --model freq --dataset own --data own --out out.json", PIXELS),
        ("world import huge.yaml --out out.yaml", f"huge.yaml: .*{PIXELS}"),
        ("world import floor.yaml --out out.yaml", "floor.yaml: .*limit of 25,000,000 cells"),
        ("world import coarse.yaml --out out.yaml", "coarse.yaml: .*limit of 250,000 square metres"),
        ("world import aliases.yaml --out out.yaml", ALIASES),
        ("search cup --perception oracle --world aliases.yaml", ALIASES),
        ("search cup --config aliases.yaml", ALIASES),
        ("search cup --config rooms.yaml", ALIASES),
        ("detect coarse.pgm --config ontology.yaml", ALIASES),
        ("map frames --calibration aliases.yaml --out out.json", ALIASES),
        ("search cup --config merges.yaml", "aliases repeat more than the limit"),
        ("search cup --config deep.yaml", "deeper than the limit of 32"),
        ("search cup --config abyss.yaml", "nest"),
        ("search cup --config long.yaml", "limit of 1,000,000 values"),
        ("search cup --config vast.yaml", "limit of 16 MB"),
        ("query vast.json cup", "vast.json: .*500 MB"),
        pytest.param("query home.json " + "cup " * 51, "200 characters", id="long query"),
        pytest.param("search " + "cup " * 51, "200 characters", id="long target"),
    ],
)
def test_a_command_refuses_within_the_cap(capped, command, cause):
    with pytest.raises(InputError, match=cause):
        capped(oversized.run, command)


@pytest.mark.parametrize(
    ("read", "given"),
    [
        (photos.received_photos, [BOMB]),
        (color_from_msg, SimpleNamespace(format="png", data=BOMB)),
        (depth_from_msg, SimpleNamespace(format="16UC1; compressedDepth", data=bytes(12) + BOMB)),
        (
            depth_from_msg,
            SimpleNamespace(format="16UC1; compressedDepth rvl", data=struct.pack("<12x2I", 9500, 9500)),
        ),
    ],
)
def test_an_image_in_a_message_is_refused_within_the_cap(capped, read, given):
    with pytest.raises(InputError, match=PIXELS):
        capped(read, given)


def test_a_calibration_cannot_ask_for_a_huge_image():
    with pytest.raises(InputError, match=PIXELS):
        camera.Camera(9500, 9500, 500, 500, 0, 0)


@pytest.mark.parametrize(
    ("side", "resolution_m", "cause"),
    [(5001, 0.05, "25,000,000 cells"), (60, 10, "600 x 600 m"), (2, 1e6, "not a map")],
)
def test_a_map_in_a_message_is_refused_within_the_cap(capped, side, resolution_m, cause):
    origin = SimpleNamespace(
        position=SimpleNamespace(x=0, y=0, z=0), orientation=SimpleNamespace(x=0, y=0, z=0, w=1)
    )
    info = SimpleNamespace(width=side, height=side, resolution=resolution_m, origin=origin)
    with pytest.raises(InputError, match=cause):
        capped(map_from_msg, SimpleNamespace(info=info, data=np.zeros(side**2, np.int8)))


def test_what_is_just_within_a_limit_is_read(tmp_path):
    (tmp_path / "wide.png").write_bytes(oversized.png(32_000, 2))
    assert read_color(tmp_path / "wide.png").shape == (2, 32_000, 3)
    (tmp_path / "deep.yaml").write_text("[" * 32 + "]" * 32)
    assert str(settings.read_yaml(RootModel[list], tmp_path / "deep.yaml").root).count("[") == 32
    # A building in a vast unknown.
    (tmp_path / "m.pgm").write_bytes(b"P5\n100 1\n255\n" + b"\xfe" * 50 + b"\xcd" * 50)
    (tmp_path / "m.yaml").write_text("image: m.pgm\n" + oversized.MAP_KEYS.replace("0.05", "10"))
    assert read_map(tmp_path / "m.yaml").free.sum() == 50


def test_a_long_narrow_building_is_within_the_limit():
    hall = np.full((4, 250), occupancy.FREE, np.int8)
    assert occupancy.OccupancyMap(hall, 10, Pose2D(0, 0)).checked().free.sum() == 1000
    with pytest.raises(InputError, match="span 2750 x 44 m"):
        occupancy.OccupancyMap(hall, 11, Pose2D(0, 0)).checked()


def test_the_page_gives_the_limits_that_the_code_has():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8")
    for stated in (
        f"{camera.MAX_PIXELS:,} pixels, {camera.MAX_SIDE_PX:,} a side",
        f"{occupancy.MAX_CELLS:,} cells of {occupancy.MIN_RESOLUTION_M} to {occupancy.MAX_RESOLUTION_M} m",
        f"{occupancy.MAX_FREE_AREA_M2:,} m², {occupancy.MAX_FREE_SPAN_M:,} m a side",
        f"{settings.MAX_YAML_MB} MB, {settings.MAX_YAML_VALUES:,} values, {settings.MAX_YAML_DEPTH} levels",
        f"repeat {settings.MAX_ALIASED_CHARACTERS:,} characters",
        f"{files.MAX_JSON_BYTES // 10**6} MB",
        f"{graph_file.MAX_NODES:,} nodes, {graph_file.MAX_EDGES:,} edges",
        f"{vocabulary.MAX_TEXT_LENGTH} characters",
        f"{photos.MAX_PHOTOS} photos",
        f"{enrolled.MAX_ENROLLED} things",
    ):
        assert stated in page
