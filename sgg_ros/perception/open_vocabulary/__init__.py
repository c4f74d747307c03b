"""Finding things by any word: OWL-ViT proposes boxes, and SigLIP gives a second opinion on each.

A word must beat its rivals, the other indoor words, in both models. `Evidence` turns their logits into the
chance that the box shows that thing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp

from sgg_ros.arrays import Floats, Ints, Mask, Pixels
from sgg_ros.perception.detections import areas, iou
from sgg_ros.perception.open_vocabulary.evidence import Evidence, Opinions
from sgg_ros.perception.open_vocabulary.image_text import ImageTextModel
from sgg_ros.perception.open_vocabulary.phrases import competitors, phrase_for, rivals
from sgg_ros.perception.settings import PerceptionSettings

_SAME_BOX_IOU = 0.6  # from this overlap, two of OWL-ViT's boxes show one thing
_LIKELY = -3.5  # the promise from which every box gets a second opinion; set on rendered views
_POSSIBLE = -7.0  # likewise, for the best boxes of each word, since small things score low
_BEST_OF_A_WORD = 2  # boxes: in rendered views, they hold a small thing nine times in ten
_MAX_CANDIDATES = 40  # in one image, which bounds its time
_MARGIN = 0.25  # of a box's sides, that its crop has around it
_NARROWEST = 0.6  # a crop's shorter side over its longer, since it is stretched to a square
_MIN_CROP_PX = 24  # so that a tiny box keeps some of its surroundings


@dataclass(frozen=True, eq=False)
class Queries:
    """The vectors of the words that are looked for, in each model, and which rivals each must beat."""

    for_detector: Floats
    for_verifier: Floats
    competitors: Mask  # (words, rivals)


class OpenVocabulary:
    """Holds both models, and scores words in images."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._evidence = Evidence.load(settings.word_evidence)
        self._detector = ImageTextModel(settings.word_detector, "owlvit", settings)
        self._verifier = ImageTextModel(settings.word_verifier, "siglip", settings)
        self._detector_rivals = self._detector.of_words(rivals())
        self._verifier_rivals = self._verifier.of_words(rivals())

    def words(self, labels: Sequence[str]) -> Queries:
        phrases = list(map(phrase_for, labels))
        vectors = self._verifier.of_words(phrases)
        likeness = vectors[:, :-1] @ self._verifier_rivals[:, :-1].T
        return Queries(self._detector.of_words(phrases), vectors, competitors(labels, likeness))

    def detect(self, color: Pixels, words: Queries, sharpness: float) -> Floats:
        """(boxes, 4 + words): x0, y0, x1, y1 as fractions of the image's sides, and then the scores.

        A score is the chance that the box shows that thing, with its odds raised to the power `sharpness`.
        """
        boxes, opinions = self.examine(color, words)
        return np.hstack([boxes, expit(sharpness * self._evidence.log_odds(opinions))])

    def examine(self, color: Pixels, words: Queries) -> tuple[Floats, Opinions]:
        """The boxes that may show one of the words, and what both models say of them."""
        (output,) = self._detector.of_images([color])
        boxes, patches = output[:, :4].clip(0, 1), output[:, 4:]
        logits = patches @ words.for_detector.T
        rival_logits = patches @ self._detector_rivals.T
        leads = logits - np.column_stack([rival_logits[:, each].max(axis=1) for each in words.competitors])
        chosen = _shortlist(boxes, logits + np.minimum(leads, 0))

        crops = self._verifier.of_images([_crop(color, box) for box in boxes[chosen]])
        crops = crops.reshape(len(chosen), self._verifier_rivals.shape[1])
        rival_logits = np.where(words.competitors, (crops @ self._verifier_rivals.T)[:, None], -np.inf)
        verdicts = crops @ words.for_verifier.T - logsumexp(rival_logits, axis=2)

        # Another patch may have drawn the same box for another word.
        is_same = (iou(boxes[chosen, None], boxes) >= _SAME_BOX_IOU)[..., None]
        best, leads = (np.where(is_same, each, -np.inf).max(axis=1) for each in (logits, leads))
        return boxes[chosen], Opinions(
            best, leads, best - logits.max(axis=0), verdicts, np.sqrt(areas(boxes[chosen]))
        )


def _shortlist(boxes: Floats, promise: Floats) -> Ints:
    """The distinct boxes that are worth a second opinion. `promise` is (boxes, words)."""
    chosen: list[int] = []
    counts, best = np.zeros(promise.shape[1], int), promise.max(axis=1)
    for index in np.argsort(-best)[: np.count_nonzero(best > _POSSIBLE)].tolist():
        word = promise[index].argmax()
        is_worth_it = best[index] > _LIKELY or counts[word] < _BEST_OF_A_WORD
        is_new = iou(boxes[chosen], boxes[index]).max(initial=0) < _SAME_BOX_IOU
        if is_worth_it and is_new and areas(boxes[index]) > 0 and len(chosen) < _MAX_CANDIDATES:
            chosen.append(index)
            counts[word] += 1
    return np.array(chosen, int)


def _crop(color: Pixels, box: Floats) -> Pixels:
    low, high = box.reshape(2, 2) * color.shape[1::-1]
    sides = (high - low) * (1 + 2 * _MARGIN)
    sides = np.maximum(sides, max(_NARROWEST * sides.max(), _MIN_CROP_PX))
    x0, y0 = np.maximum((low + high - sides) / 2, 0).astype(int)
    x1, y1 = np.ceil((low + high + sides) / 2).astype(int)
    return color[y0:y1, x0:x1]
