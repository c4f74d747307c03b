from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from sgg_ros.errors import InputError
from sgg_ros.sensing.photos import pixels_of, read_photos, received_photos


def red_above_blue(width=1600, height=2000):
    image = Image.new("RGB", (width, height), "blue")
    image.paste("red", (0, 0, width, height // 2))
    return image


def file_of(image, kind="PNG"):
    image.save(file := BytesIO(), kind)
    return file.getvalue()


def test_a_phone_photo_comes_upright_small_and_without_its_metadata(tmp_path):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "Anna's phone"})
    red_above_blue().rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif, comment="Anna's flat")
    (photo,) = read_photos([tmp_path / "a.jpg"])
    color, own = pixels_of(photo)
    assert (color.shape, own) == ((640, 512, 3), None)
    assert (color[10, 256].argmax(), color[-10, 256].argmax()) == (0, 2)
    assert b"Anna" not in photo


@pytest.mark.parametrize("mode", ["RGBA", "P", "LA"])
def test_transparency_says_what_the_thing_is(mode):
    image = Image.new("RGBA", (100, 80), (0, 255, 0, 0))
    image.paste((200, 0, 0, 255), (10, 20, 40, 70))
    color, own = pixels_of(file_of(image.convert(mode)))
    assert np.array_equal(own, np.asarray(image)[..., 3] > 0)
    assert color[0, 0].tolist() == [128] * 3


def test_postscript_is_never_run():
    with pytest.raises(InputError, match="not a readable image"):
        received_photos([file_of(red_above_blue(40, 40).convert("RGB"), "EPS")])


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("RGBA", "WEBP"), ("L", "PNG")])
def test_other_kinds_of_file_are_read(mode, kind):
    color, own = pixels_of(file_of(Image.new("RGB", (40, 30), (90, 90, 90)).convert(mode), kind))
    assert own is None
    assert color == pytest.approx(np.full((30, 40, 3), 90), abs=3)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([b"not a picture"], "photo 1: not a readable image"),
        ([file_of(red_above_blue(), "JPEG")[:2000]], "photo 1: .*truncated"),
        ([file_of(Image.new("RGBA", (50, 50)))], "wholly transparent"),
        ([file_of(Image.new("RGB", (8, 8)))], "too small"),
        ([b""] * 9, "at most 8 photos"),
    ],
    ids=["text", "cut short", "transparent", "tiny", "many"],
)
def test_what_cannot_show_a_thing_is_refused(files, cause):
    with pytest.raises(InputError, match=cause):
        received_photos(files)
