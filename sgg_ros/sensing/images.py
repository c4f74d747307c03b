"""Reading and writing image files."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from sgg_ros.arrays import Floats, Ints, Pixels
from sgg_ros.files import reading, replacing
from sgg_ros.sensing.camera import GUESSED_FOV_RAD, TOO_LARGE, Camera, is_too_large
from sgg_ros.sensing.frame import Frame

# Not all of Pillow's: for EPS it would run the file as a PostScript program.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "PPM", "GIF")


def read_color(path: Path, upright: bool = True) -> Pixels:
    """(H, W, 3) RGB, as a photo viewer shows it; or, unless `upright`, in the sensor's own rows."""
    with opened(path) as image:
        return np.array(on_grey(eight_bit(turned_upright(image) if upright else image)))


def turned_upright(image: Image.Image) -> Image.Image:
    # After the turn, Pillow writes the other tags back, and fails on one of a wrong type.
    with suppress(struct.error, TypeError, AttributeError):
        ImageOps.exif_transpose(image, in_place=True)
    return image


def on_grey(image: Image.Image) -> Image.Image:
    """The image as RGB on a grey background, since a transparent pixel may still hold a colour."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def eight_bit(image: Image.Image) -> Image.Image:
    """Scale 16-bit grey to 8 bits, which Pillow would clip."""
    if image.mode == "F":
        raise ValueError("its pixels are floating-point numbers of unknown range; save it with 8 or 16 bits")
    return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if image.mode.startswith("I") else image


def read_photo(path: Path | str) -> Frame:
    """A frame without depth. Its camera is a guess, which perception does not use."""
    color = read_color(Path(path))
    return Frame(0.0, "photo", Camera.from_fov(color.shape[1], color.shape[0], GUESSED_FOV_RAD), color)


def check_image(path: Path) -> None:
    """Read only the header, so that a slip is reported before any slow work."""
    with opened(path):
        pass


def read_depth(path: Path) -> Floats:
    """(H, W) metres from a 16-bit image of millimetres."""
    with opened(path) as image:
        if not image.mode.startswith("I"):
            raise ValueError("a depth image must be 16-bit grey, in millimetres")
        return depth_from_millimetres(np.asarray(image))


def depth_from_millimetres(depth_mm: Ints) -> Floats:
    """Convert to metres, with NaN for 0 and 65535, which cameras write where they measured nothing."""
    depth_m = depth_mm.astype(np.float32) / 1000
    depth_m[(depth_mm == 0) | (depth_mm == 65535)] = np.nan
    return depth_m


def write_color(color: Pixels, path: Path) -> None:
    with replacing(path) as draft:
        Image.fromarray(color).save(draft, compress_level=1, quality=92)


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    # Given the path, Pillow would map the file into memory, and then scramble a turned grey TIFF.
    with reading(path), path.open("rb") as file, decoding(file) as image:
        yield image


@contextmanager
def decoding(source: BinaryIO) -> Iterator[Image.Image]:
    """Open an image. Raises OSError or ValueError for a damaged or oversized one."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about tags that nobody reads
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        try:
            with Image.open(source, formats=_FORMATS) as image:
                if is_too_large(*image.size):
                    raise ValueError(TOO_LARGE)
                yield image
        except (UnidentifiedImageError, SyntaxError) as error:
            raise ValueError("not a readable image") from error
        except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
            raise ValueError(TOO_LARGE) from error
