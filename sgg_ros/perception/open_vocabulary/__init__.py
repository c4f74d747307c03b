"""Finding things by any word: OWL-ViT and the quick detector propose boxes, and SigLIP checks each.

A word must beat its rivals, the other indoor words, in OWL-ViT and in SigLIP. `Evidence` turns what the
three models say into the chance that the box shows that thing.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from sgg_ros.arrays import Floats, Ints, Mask, Pixels
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.perception.detections import areas, iou
from sgg_ros.perception.open_vocabulary.evidence import UNSEEN, Opinions
from sgg_ros.perception.open_vocabulary.image_text import ImageTextModel
from sgg_ros.perception.open_vocabulary.phrases import rivals
from sgg_ros.perception.open_vocabulary.verifier import Claims, Verifier
from sgg_ros.perception.settings import PerceptionSettings

_SAME_BOX_IOU = 0.6  # from this overlap, two boxes show one thing
_QUICK = 0.5  # the quick detector's score from which its box gets a second opinion
_LIKELY_UNASKED = -2.3  # the promise from which a box for a listed word gets one; set on rendered views
_LIKELY = -3.5  # likewise, for a word that was asked
_POSSIBLE = -7.0  # likewise, for the best boxes of such a word, since small things score low
_BEST_OF_A_WORD = 2  # boxes: in rendered views, they hold a small thing nine times in ten
_MAX_CANDIDATES = 40  # in one image, which bounds its time
_LEAST_LEAD = -5.0  # OWL-ViT's lead over the best rival, also where it has drawn no box
_SIDES = 0.04, 0.12  # of a small and of a usual box, as shares of the image's
_NEAR_IOUS = 0.25, _SAME_BOX_IOU  # from which a model's box speaks for such a box; small ones are inexact

Embed = Callable[[Floats, Ints], Floats]  # from boxes, and the word that proposed each, to word vectors


@dataclass(frozen=True, eq=False)
class Queries:
    """The words that are looked for, as each model takes them."""

    labels: tuple[str, ...]
    for_detector: Floats
    claims: Claims
    is_asked: Mask
    is_target: Mask
    proposes_listed: bool = True  # if not, the words that were not asked only score the others' boxes


class OpenVocabulary:
    """Holds both models, and examines images for words."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._detector = ImageTextModel(settings.word_detector, "owlvit", settings)
        self.verifier = Verifier(settings)
        self._rivals = self._detector.of_words(rivals())
        for model in self._detector, self.verifier.model:
            _ = model.image_tower  # loaded now, so that no frame waits for it

    def queries(self, labels: Sequence[str], asked: Collection[str], targets: Collection[str]) -> Queries:
        claims = self.verifier.claims(labels)
        is_asked, is_target = (np.array([label in some for label in labels]) for some in (asked, targets))
        return Queries(tuple(labels), self._detector.of_words(claims.phrases), claims, is_asked, is_target)

    def examine(
        self, color: Pixels, words: Queries, quick: Floats, embed: Embed | None = None
    ) -> tuple[Floats, Floats, Opinions]:
        """The boxes that may show one of the words, their word vectors, and what the models say of them.

        `quick` is the quick detector's output, whose labels are the first of the words. Corners are fractions
        of the image's sides.
        """
        (output,) = self._detector.of_images([color])
        logits = np.maximum.reduceat(output[:, 4:] @ words.for_detector.T, words.claims.starts, axis=1)
        tops = logits.max(axis=0)
        is_possible = logits.max(axis=1) > _POSSIBLE
        output, logits = output[is_possible], logits[is_possible]
        drawn, rival_logits = output[:, :4].clip(0, 1), self._rivals @ output[:, 4:].T
        leads = logits - np.column_stack(
            [rival_logits[each].max(axis=0) for each in words.claims.competitors]
        )

        classes = quick.shape[1] - 4
        quick_boxes, scores = (
            quick[:, :4].clip(0, 1),
            np.pad(quick[:, 4:], [(0, 0), (0, len(tops) - classes)]),
        )
        promise = logits + np.minimum(leads, 0)
        promise[:, ~(words.is_asked | words.proposes_listed)] = -np.inf
        boxes, proposers = _shortlist(quick_boxes, scores, drawn, promise, words.is_asked)
        vectors = embed(boxes, proposers) if embed else self.verifier.of_boxes(color, boxes)
        best = _best_at(boxes, drawn, logits, UNSEEN)
        opinions = Opinions(
            best,
            _best_at(boxes, drawn, leads, _LEAST_LEAD),
            np.minimum(best - tops, 0),
            self.verifier.verdicts(vectors, words.claims),
            np.sqrt(areas(boxes)),
            _best_at(boxes, quick_boxes, scores, 0),
            np.arange(len(tops)) < classes,
            words.is_asked,
            words.is_target & [kind_of(label).is_portable for label in words.labels],
        )
        return boxes, vectors, opinions


def _best_at(boxes: Floats, others: Floats, values: Floats, least: float) -> Floats:
    """(boxes, words): the greatest of the (others, words) values, among the others that show each box."""
    is_same = iou(boxes[:, None], others) >= np.interp(np.sqrt(areas(boxes)), _SIDES, _NEAR_IOUS)[:, None]
    return np.reshape([values[each].max(axis=0, initial=least) for each in is_same], (-1, values.shape[1]))


def _shortlist(
    quick_boxes: Floats, scores: Floats, drawn: Floats, promise: Floats, is_asked: Mask
) -> tuple[Floats, Ints]:
    """The distinct boxes that are worth a second opinion, and the word that proposed each."""
    boxes, words = np.empty((0, 4)), list[int]()

    def add(box: Floats, word: int) -> None:
        nonlocal boxes
        if len(boxes) < _MAX_CANDIDATES and areas(box) > 0 and iou(boxes, box).max(initial=0) < _SAME_BOX_IOU:
            boxes = np.vstack([boxes, box])
            words.append(word)

    for index in _from_best(scores, _QUICK):
        add(quick_boxes[index], int(scores[index].argmax()))
    asked = np.where(is_asked, promise, -np.inf)
    for index in _from_best(asked, _POSSIBLE):
        word = int(asked[index].argmax())
        if asked[index, word] > _LIKELY or words.count(word) < _BEST_OF_A_WORD:
            add(drawn[index], word)
    for index in _from_best(promise, _LIKELY_UNASKED):
        add(drawn[index], int(promise[index].argmax()))
    return boxes, np.array(words, int)


def _from_best(values: Floats, least: float) -> list[int]:
    """The rows whose greatest value reaches `least`, the greatest first."""
    best = values.max(axis=1)
    return list(np.argsort(-best)[: np.count_nonzero(best >= least)].tolist())
