"""Users' photos of a thing, as the bytes of a small upright image, with none of the original's metadata."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from sgg_ros.arrays import Mask, Pixels
from sgg_ros.errors import InputError
from sgg_ros.sensing.images import decoding, eight_bit, on_grey, opened, turned_upright

MAX_PHOTOS = 8  # of one thing; a limit on input
_MAX_MB = 20  # of one photo in a message; a limit on input
_LONGEST_PX = 640  # a photo is shrunk to this side; chosen
_SHORTEST_PX = 16  # a photo with a shorter side is refused; chosen
_CUT_OUT = 0.9  # an image that is more opaque than this only has rounded corners or a shadow


def read_photos(paths: Sequence[Path]) -> tuple[bytes, ...]:
    check_count(len(paths))
    photos = []
    for path in paths:
        with opened(path) as image:
            photos.append(as_photo(image))
    return tuple(photos)


def received_photos(files: Sequence[bytes]) -> tuple[bytes, ...]:
    """Make photos from the contents of image files."""
    check_count(len(files))
    photos = []
    for number, contents in enumerate(files, 1):
        if len(contents) > _MAX_MB * 10**6:
            raise InputError(f"photo {number}: larger than the limit of {_MAX_MB} MB")
        try:
            with decoding(BytesIO(contents)) as image:
                photos.append(as_photo(image))
        except (OSError, ValueError) as error:
            raise InputError(f"photo {number}: {error}") from error
    return tuple(photos)


def check_count(photos: int) -> None:
    if photos > MAX_PHOTOS:
        raise InputError(f"a thing takes at most {MAX_PHOTOS} photos, not {photos}")


def as_photo(image: Image.Image) -> bytes:
    """Shrink and encode the image: as a PNG if the thing has been cut out, else as a JPEG."""
    image.draft(None, (_LONGEST_PX, _LONGEST_PX))
    small = eight_bit(turned_upright(image)).convert("RGBA")
    small.thumbnail((_LONGEST_PX, _LONGEST_PX))
    small.info.clear()
    if min(small.size) < _SHORTEST_PX:
        raise ValueError(f"too small or too narrow to show a thing: {image.width}x{image.height} pixels")
    if not (opaque := _opaque(small)).any():
        raise ValueError("it is wholly transparent")
    file = BytesIO()
    if opaque.mean() < _CUT_OUT:
        small.save(file, "PNG")
    else:
        small.convert("RGB").save(file, "JPEG", quality=92, subsampling=0)
    return file.getvalue()


def pixels_of(photo: bytes) -> tuple[Pixels, Mask | None]:
    """The colours of an image file's contents and, if the thing has been cut out, its mask."""
    with Image.open(BytesIO(received_photos([photo])[0])) as image:
        return np.array(on_grey(image)), _opaque(image) if image.mode == "RGBA" else None


def _opaque(image: Image.Image) -> Mask:
    return np.asarray(image.getchannel("A")) > 127
