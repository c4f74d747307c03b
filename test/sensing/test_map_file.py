import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sgg_ros.errors import InputError
from sgg_ros.sensing.map_file import map_image, read_map
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, UNKNOWN

GREYS = np.array([[0, 128, 205, 254]], np.uint8)
CELLS = [[OCCUPIED, UNKNOWN, UNKNOWN, FREE]]
KEYS = {"resolution": 0.05, "origin": [0, 0, 0], "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.25}


def save(folder, pixels=GREYS, name="map.pgm", **keys):
    Image.fromarray(pixels).save(folder / name)
    path = folder / "map.yaml"
    keys = {"image": name, **KEYS, **keys}
    path.write_text("".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None), "utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("map.pgm", GREYS),
        ("rez-de-chaussée 1.png", GREYS),
        ("16-bit.png", GREYS.astype(np.uint16) * 257),
        ("colour.bmp", np.dstack([GREYS] * 3)),
        ("alpha.png", np.dstack([GREYS] * 3 + [np.full_like(GREYS, 255)])),
    ],
)
def test_the_savers_grey_stays_unknown_in_any_image(tmp_path, name, pixels):
    assert read_map(save(tmp_path, pixels, name)).cells.tolist() == CELLS


@pytest.mark.parametrize("negate", [1, "true", "True"])
def test_negate_is_a_number_or_a_boolean(tmp_path, negate):
    assert read_map(save(tmp_path, 255 - GREYS, negate=negate)).cells.tolist() == CELLS


def test_colours_are_averaged_without_weights(tmp_path):
    green = np.array([[[0, 255, 0]]], np.uint8)  # 67% dark by the mean; 41% by luminance.
    assert read_map(save(tmp_path, green, "map.png")).cells.tolist() == [[OCCUPIED]]


def test_a_grey_at_a_threshold_is_past_it(tmp_path):
    path = save(tmp_path, np.uint8([[0, 1, 203, 204]]), occupied_thresh=1, free_thresh=0.2)
    assert read_map(path).cells.tolist() == [[OCCUPIED, UNKNOWN, UNKNOWN, FREE]]


def test_the_image_is_found_from_the_yaml_and_not_from_here(tmp_path, monkeypatch):
    (tmp_path / "my maps").mkdir()
    save(tmp_path, image="../map.pgm").rename(tmp_path / "my maps/map.yaml")
    monkeypatch.chdir(tmp_path)
    assert map_image(Path("my maps/map.yaml")).samefile("map.pgm")
    assert read_map(Path("my maps/map.yaml")).cells.tolist() == CELLS


def test_a_scale_map_says_unknown_by_transparency(tmp_path):
    pixels = np.dstack([GREYS, np.array([[0, 255, 255, 255]], np.uint8)])
    cells = read_map(save(tmp_path, pixels, "map.png", mode="Scale")).cells
    assert cells.tolist() == [[UNKNOWN, OCCUPIED, FREE, FREE]]


def test_a_raw_map_holds_percentages(tmp_path):
    cells = read_map(save(tmp_path, np.array([[0, 60, 100, 101, 255]], np.uint8), mode="raw")).cells
    assert cells.tolist() == [[FREE, OCCUPIED, OCCUPIED, UNKNOWN, UNKNOWN]]


def test_the_lower_left_pixel_lies_at_the_turned_origin(tmp_path):
    pixels = np.array([[254, 254, 0], [254, 254, 254]], np.uint8)
    occupancy = read_map(save(tmp_path, pixels, resolution=1, origin=[10, 20, math.pi / 2]))
    assert occupancy.centre_of(np.argwhere(occupancy.cells == OCCUPIED))[0] == pytest.approx([8.5, 22.5])


def test_yaml_as_windows_and_other_tools_write_it(tmp_path):
    path = save(tmp_path, image=tmp_path / "map.pgm", resolution="5e-2", made_by="some tool")
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert read_map(path).resolution_m == 0.05


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"image": "gone.pgm"}, "gone.pgm: No such file"),
        ({"image": "map.yaml"}, "not a readable image"),
        ({"resolution": None}, "resolution: Field required"),
        ({"resolution": 0}, "resolution"),
        ({"origin": [0, 0]}, "origin"),
        ({"origin": "[.nan, 0, 0]"}, "origin.0"),
        ({"occupied_thresh": 65}, "occupied_thresh"),
        ({"mode": "binary"}, "'trinary', 'scale' or 'raw'"),
    ],
)
def test_a_mistake_is_one_line_with_file_and_cause(tmp_path, keys, cause):
    with pytest.raises(InputError, match=rf"\A.*map\.yaml: .*{cause}.*\Z"):
        read_map(save(tmp_path, **keys))


@pytest.mark.parametrize(("side", "cause"), [(100, "map.pgm"), (6000, "limit"), (10**6, "limit")])
def test_a_cut_off_or_huge_image_is_refused(tmp_path, side, cause):
    path = save(tmp_path)
    (tmp_path / "map.pgm").write_text(f"P5\n{side} {side}\n255\nabc")
    with pytest.raises(InputError, match=cause):
        read_map(path)


def test_a_saved_map_has_a_cell_for_each_byte(public_data):
    folder = public_data / "maps/small_house"
    cells = read_map(folder / "map.yaml").cells
    pixels = (folder / "map.pgm").read_bytes()[-cells.size :]
    for grey, cell in ((0, OCCUPIED), (205, UNKNOWN), (254, FREE)):
        assert (cells == cell).sum() == pixels.count(grey)
