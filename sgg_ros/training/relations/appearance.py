"""Region features for a data set's boxes, worked out once for each image."""

import hashlib
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from sgg_ros.arrays import Pixels
from sgg_ros.cache import cached
from sgg_ros.files import cache_folder, reading
from sgg_ros.perception.detectors.canvas import resized
from sgg_ros.progress import tracked
from sgg_ros.sensing.images import check_image, read_color
from sgg_ros.training.relations.annotated import AnnotatedImage

if TYPE_CHECKING:
    from sgg_ros.perception.detectors.backbone import Backbone


def with_features(images: list[AnnotatedImage], backbone: "Backbone") -> list[AnnotatedImage]:
    folder, found = cache_folder(f"features/{backbone.digest}"), []
    for image in images:
        check_image(image.path)
    for image in tracked(images, "taking region features", len(images)):
        with reading(image.path):
            asked = image.path.read_bytes() + np.append(image.boxes, image.size).tobytes()
        path = folder / f"{hashlib.sha256(asked).hexdigest()}.npy"
        contents = cached(path, partial(_stored_features, image, backbone))
        found.append(replace(image, features=np.load(BytesIO(contents))))
    return found


def _stored_features(image: AnnotatedImage, backbone: "Backbone") -> bytes:
    np.save(file := BytesIO(), backbone.features(pixels_of(image), image.boxes).astype(np.float16))
    return file.getvalue()


def pixels_of(image: AnnotatedImage) -> Pixels:
    """Read the image at the size that its boxes refer to, though its file may be a smaller copy."""
    return resized(read_color(image.path), (round(image.size[1]), round(image.size[0])))
