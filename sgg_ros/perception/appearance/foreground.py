"""Which part of a photo is the thing: what lies near the middle and is unlike the photo's border."""

from collections.abc import Callable

import cv2
import numpy as np

from sgg_ros.arrays import Floats, Mask, Pixels
from sgg_ros.perception.detectors.canvas import resized

_PATCH_PX = 14  # DINOv2's patch size
_PATCHES = 18  # along the photo's longer side
_GRABCUT_PX = 10  # a patch's side, in the image that GrabCut gets
_BORDER_SHARE = 0.08  # a patch is background if this share of the border is like it
_MIDDLE = 0.15  # a standard deviation, in sides of the photo
_SEEDS = 5  # the patches that stand out most are taken to be on the thing
_CROPPED_CONTRAST = 0.38  # below this contrast with the border, the thing fills the photo
_CLEAR_CONTRAST = 0.52  # from this contrast, what stands out is the whole thing and no detail
_LIKELY = 0.6  # a patch's level, from the background's (0) to the seeds' (1)
_POSSIBLE = 0.3  # the level from which GrabCut may still add a patch


def foregrounds(color: Pixels, features: Callable[[Pixels], tuple[Floats, Floats]]) -> list[Mask]:
    """Return the thing's (H, W) mask, and a second one if what stands out may be only a detail.

    DINOv2's patches say roughly where it is, and OpenCV's GrabCut finds its outline.
    """
    rows, columns = (max(4, round(_PATCHES * side / max(color.shape[:2]))) for side in color.shape[:2])
    patches = features(resized(color, (rows * _PATCH_PX, columns * _PATCH_PX))[None])[1][0]
    is_border = np.pad(np.zeros((rows - 2, columns - 2), bool), 1, constant_values=True).ravel()
    unlike = 1 - np.quantile(patches @ patches[is_border].T, 1 - _BORDER_SHARE, axis=1)
    seeds = np.argsort(-(unlike**2) * _centrality(rows, columns).ravel())[:_SEEDS]
    # Other things stand out too, but are unlike the seeds.
    like_seeds = (patches @ patches[seeds].T).mean(axis=1)
    levels = unlike + 2 * like_seeds
    contrast = unlike[seeds].mean() - np.quantile(like_seeds[is_border], 0.8)
    low, high = np.median(levels[is_border]), np.median(levels[seeds])
    size = columns * _GRABCUT_PX, rows * _GRABCUT_PX
    levels = cv2.resize((levels.reshape(rows, columns) - low) / max(high - low, 1e-6), size)
    rough = _central(levels > _LIKELY)
    whole = _centrality(*color.shape[:2]) >= np.exp(-0.5 * (0.5 / _MIDDLE) ** 2)  # an oval, edge to edge
    if contrast < _CROPPED_CONTRAST or not 0.002 < rough.mean() < 0.9:
        return [whole]
    own = _central(_grab(resized(color, size[::-1]), rough, _central(levels > _POSSIBLE)))
    own = own if own.sum() > 0.2 * rough.sum() else rough
    own = cv2.resize(own.astype(np.uint8), color.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0
    return [own] * bool(own.any()) + [whole] * bool(contrast < _CLEAR_CONTRAST or not own.any())


def _grab(color: Pixels, likely: Mask, possible: Mask) -> Mask:
    near = _grown(likely, _GRABCUT_PX) | (possible & _grown(likely, 3 * _GRABCUT_PX))
    near[[0, -1]] = near[:, [0, -1]] = False
    guess = np.select([likely, near], [cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD).astype(np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(color, guess, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 3, cv2.GC_INIT_WITH_MASK)
    return np.asarray(guess == cv2.GC_PR_FGD)


def _central(mask: Mask) -> Mask:
    """The piece with most weight near the middle, and those that nearly touch it, as the other shoe does."""
    _, pieces = cv2.connectedComponents(_grown(mask, 2).astype(np.uint8))
    weights = np.bincount(pieces.ravel(), (mask * _centrality(*mask.shape)).ravel())
    return np.asarray(mask & (pieces == weights.argmax()))


def _centrality(rows: int, columns: int) -> Floats:
    down, across = (np.exp(-0.5 * (np.linspace(-0.5, 0.5, side) / _MIDDLE) ** 2) for side in (rows, columns))
    return np.asarray(down[:, None] * across)


def _grown(mask: Mask, by: int) -> Mask:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * by + 1,) * 2, np.uint8)) > 0
