"""The second opinion: SigLIP weighs words against their rivals in a crop."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask, Pixels
from sgg_ros.errors import InputError
from sgg_ros.perception.open_vocabulary.image_text import ImageTextModel
from sgg_ros.perception.open_vocabulary.phrases import competitors, phrases_for, rivals
from sgg_ros.perception.settings import PerceptionSettings

_MARGIN = 0.25  # of a box's sides, that its crop has around it
_NARROWEST = 0.6  # a crop's shorter side over its longer, since it is stretched to a square
_MIN_CROP_PX = 24  # so that a tiny box keeps some of its surroundings


@dataclass(frozen=True, eq=False)
class Claims:
    """The `phrases` of some words with their vectors, and the (words, rivals) that each word must beat.

    `starts` has the index of each word's first phrase.
    """

    phrases: list[str]
    starts: Ints
    vectors: Floats
    competitors: Mask


class Verifier:
    """Turns boxes into word vectors, and compares those with words. Words alone load no image tower."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self.model = ImageTextModel(settings.word_verifier, "siglip", settings)
        self._rivals = self._of_words(rivals())

    def claims(self, labels: Sequence[str]) -> Claims:
        own = list(map(phrases_for, labels))
        phrases, starts = list(chain(*own)), np.cumsum([0, *map(len, own[:-1])])
        vectors = self._of_words(phrases)
        likeness = np.maximum.reduceat(vectors @ self._rivals.T, starts)
        return Claims(phrases, starts, vectors, competitors(labels, likeness))

    def of_boxes(self, color: Pixels, boxes: Floats) -> Floats:
        """The word vector of each box, whose corners are fractions of the image's sides."""
        vectors = self.model.of_images([_crop(color, box) for box in boxes])
        return vectors.reshape(len(boxes), self._rivals.shape[1] + 1)[:, :-1]

    def verdicts(self, vectors: Floats, claims: Claims) -> Floats:
        """(vectors, words): the log odds of each word against all its rivals."""
        if vectors.shape[1] != self._rivals.shape[1]:
            raise InputError("the word vectors are of another model than perception.word_verifier")
        odds = np.exp((vectors @ self._rivals.T).astype(float))
        own = np.logaddexp.reduceat(vectors @ claims.vectors.T, claims.starts, axis=1)
        return np.asarray(own - np.log(odds @ claims.competitors.T))

    def compare(self, word: str, vectors: Floats) -> Floats:
        """The `verdicts` of one word, for `query`."""
        return self.verdicts(vectors, self.claims([word]))[:, 0]

    def _of_words(self, words: Sequence[str]) -> Floats:
        """Without the model's bias, which all words share."""
        return self.model.of_words(words)[:, :-1]


def _crop(color: Pixels, box: Floats) -> Pixels:
    low, high = box.reshape(2, 2) * color.shape[1::-1]
    sides = (high - low) * (1 + 2 * _MARGIN)
    sides = np.maximum(sides, max(_NARROWEST * sides.max(), _MIN_CROP_PX))
    x0, y0 = np.maximum((low + high - sides) / 2, 0).astype(int)
    x1, y1 = np.ceil((low + high + sides) / 2).astype(int)
    return color[y0:y1, x0:x1]
