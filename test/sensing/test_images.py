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


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(GREY).save(tmp_path / "a.png", exif=exif)
    assert read_color(tmp_path / "a.png")[..., 0].tolist() == np.rot90(GREY, -1).tolist()


def test_depth_is_in_metres_with_gaps(tmp_path):
    Image.fromarray(np.array([[0, 1500, 65535]], np.uint16)).save(tmp_path / "d.png")
    np.testing.assert_array_equal(read_depth(tmp_path / "d.png"), [[np.nan, 1.5, np.nan]])


def test_a_cut_off_photo_is_refused(tmp_path):
    Image.effect_noise((200, 200), 50).save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:3000])
    with pytest.raises(InputError, match=r"a\.jpg: .*truncated"):
        read_color(tmp_path / "a.jpg")
