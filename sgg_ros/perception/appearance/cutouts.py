"""A thing cut out of its image, and its colours."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Mask, Pixels
from sgg_ros.graph.appearance import unit

SIDE_PX = 98  # seven of DINOv2's patches; things are seldom larger than this in a robot's image
_MARGIN = 1.15  # the square's side, in longer sides of the box
_STRIDE = 3  # the histogram reads every third pixel
_DARK = 12.0  # of 255; added to each colour, so that the noise of black has no hue
_CHROMAS = np.linspace(-0.56, 0.56, 8)  # centres of the histogram's bins, along each colour axis
_BRIGHTNESSES = np.linspace(3.1, 5.5, 4)  # centres of its bins of log brightness
_OPPONENTS = np.array([[1, -1, 0], [1, 1, -2]]).T / np.sqrt([2, 6])  # RGB to red-green and yellow-blue


@dataclass(frozen=True, eq=False)
class Cutout:
    """A square of SIDE_PX around the thing. `own` says, from 0 to 1, which pixels are the thing's."""

    color: Pixels
    own: Floats

    @classmethod
    def of(cls, color: Pixels, box: Floats, mask: Mask) -> "Cutout":
        """Cut out the box. `mask` covers the box, at any resolution."""
        centre, sides = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
        scale = SIDE_PX / (_MARGIN * sides.max())
        square = _warped(color, np.full(2, scale), centre, cv2.BORDER_REPLICATE)
        cells = np.array(mask.shape[::-1])
        own = _warped(mask.astype(np.float32), scale * sides / cells, cells / 2, cv2.BORDER_CONSTANT)
        return cls(square.astype(np.uint8), own)

    @property
    def on_grey(self) -> Pixels:
        """The square without its background, which would make things on one table alike."""
        kept = cv2.GaussianBlur(cv2.dilate(self.own, np.ones((7, 7))), (0, 0), 2)[..., None]
        return np.asarray(self.color * kept + 128 * (1 - kept), np.uint8)

    @cached_property
    def colors(self) -> Floats:
        """Return the root of a soft colour histogram, since DINOv2 is nearly blind to colour.

        Its axes are logarithms, so a change of exposure moves only the brightness, whose bins are wide.
        """
        weights = (cv2.erode(self.own, np.ones((3, 3))) + 0.02 * self.own)[::_STRIDE, ::_STRIDE]
        rgb = self.color[::_STRIDE, ::_STRIDE][weights > 0] + _DARK
        chroma = np.log(rgb) @ _OPPONENTS
        chroma /= 1 + 0.8 * np.linalg.norm(chroma, axis=1, keepdims=True)
        plane = _binned(chroma[:, 0], _CHROMAS)[:, :, None] * _binned(chroma[:, 1], _CHROMAS)[:, None]
        brightness = _binned(np.log(rgb.mean(axis=1)), _BRIGHTNESSES) * weights[weights > 0, None]
        return unit(np.sqrt(plane.reshape(-1, len(_CHROMAS) ** 2).T @ brightness).ravel())


def _binned(values: Floats, centres: Floats) -> Floats:
    return np.asarray(np.exp(-0.5 * ((values[:, None] - centres) / (0.6 * (centres[1] - centres[0]))) ** 2))


def _warped(image: Floats | Pixels, scales: Floats, centre: Floats, border: int) -> Floats:
    """Scale the image about `centre`, which comes to the middle of the square."""
    matrix = np.column_stack([np.diag(scales), SIDE_PX / 2 - scales * (centre - 0.5) - 0.5])
    return np.asarray(cv2.warpAffine(image, matrix, (SIDE_PX, SIDE_PX), borderMode=border), np.float32)
