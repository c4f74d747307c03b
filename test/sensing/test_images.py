import struct

import numpy as np
import pytest
from PIL import Image

from sgg_ros.errors import InputError
from sgg_ros.sensing.images import read_color, read_depth

GREY = np.arange(6, dtype=np.uint8).reshape(2, 3) * 40


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P", "I;16"])
def test_every_kind_of_png_gives_the_same_colours(tmp_path, mode):
    image = (
        Image.fromarray(GREY.astype(np.uint16) * 257)
        if mode == "I;16"
        else Image.fromarray(GREY).convert(mode)
    )
    image.save(tmp_path / "é 1.png")
    assert (read_color(tmp_path / "é 1.png") == GREY[..., None]).all()


@pytest.mark.parametrize("kind", ["png", "jpg", "tif", "webp"])
@pytest.mark.parametrize(
    ("orientation", "upright"),
    [(0, GREY), (2, GREY[:, ::-1]), (3, GREY[::-1, ::-1]), (6, np.rot90(GREY, -1)), (8, np.rot90(GREY))],
)
def test_a_photo_is_turned_upright(tmp_path, kind, orientation, upright):
    exif = Image.Exif()
    exif[0x0112] = orientation
    options = {"jpg": {"quality": 100}, "webp": {"lossless": True}}.get(kind, {})
    Image.fromarray(GREY).save(tmp_path / f"a.{kind}", exif=exif, **options)
    np.testing.assert_allclose(read_color(tmp_path / f"a.{kind}")[..., 0].astype(int), upright, atol=3)


def test_a_photo_with_a_tag_of_the_wrong_type_is_turned_too(tmp_path):
    tags = struct.pack("<2sHIH", b"II", 42, 8, 2) + struct.pack("<HHII", 0x0112, 3, 1, 6)
    text_for_a_number = struct.pack("<HHI4sI", 0x0128, 2, 3, b"in", 0)
    Image.fromarray(GREY).save(tmp_path / "a.png", exif=b"Exif\0\0" + tags + text_for_a_number)
    assert read_color(tmp_path / "a.png")[..., 0].tolist() == np.rot90(GREY, -1).tolist()


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_was_cut_away_from_a_photo_is_not_seen(tmp_path, mode):
    Image.fromarray(np.uint8([[[255, 255, 255, 255], [255, 255, 255, 0]]])).convert(mode).save(
        tmp_path / "a.png"
    )
    assert read_color(tmp_path / "a.png").tolist() == [[[255] * 3, [128] * 3]]


def test_floating_point_pixels_are_refused_and_not_read_as_black(tmp_path):
    Image.fromarray(np.float32(GREY / 255)).save(tmp_path / "a.tif")
    with pytest.raises(InputError, match=r"a\.tif: .*floating-point"):
        read_color(tmp_path / "a.tif")


def test_depth_is_in_metres_with_gaps(tmp_path):
    Image.fromarray(np.array([[0, 1500, 65535]], np.uint16)).save(tmp_path / "d.png")
    np.testing.assert_array_equal(read_depth(tmp_path / "d.png"), [[np.nan, 1.5, np.nan]])


def test_a_cut_off_photo_is_refused(tmp_path):
    Image.effect_noise((200, 200), 50).save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:3000])
    with pytest.raises(InputError, match=r"a\.jpg: .*truncated"):
        read_color(tmp_path / "a.jpg")
