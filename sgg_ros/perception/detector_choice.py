"""Which detector looks for which label: the quick one for those it knows, the open vocabulary for others."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import Vocabulary, plain, without_article
from sgg_ros.perception.detections import SHARPNESS, iou
from sgg_ros.perception.detectors import Detect, Detector, load_detector
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.settings import DEFAULT_MODEL, PerceptionSettings

if TYPE_CHECKING:
    from sgg_ros.perception.detectors.prompted_detector import PromptedDetector
    from sgg_ros.perception.open_vocabulary import OpenVocabulary

MAX_WORDS = 200  # that are looked for at once: a stated limit
_SAME_THING_IOU = 0.6  # from this overlap, the two detectors have found one thing
_ACCEPTED = 0.5  # the chance from which a word overrules the quick detector's label

Labelled = tuple[tuple[str, ...], Detect]  # a detector, after the labels of its scores


class Detectors:
    """Puts a detector together for the words that are asked. Each model is loaded when it is first needed.

    `labels` are always looked for: those of the quick detector, and the words in the settings.
    """

    def __init__(self, settings: PerceptionSettings, is_stream: bool = True) -> None:
        self._settings, self._is_stream = settings, is_stream
        self.card = ModelCard.of(settings.model)
        self._known = Vocabulary(self.card.labels)
        self.takes_words = self.card.takes_prompts or settings.open_vocabulary
        typed = words_in(settings.labels, "perception.labels") if settings.labels.strip() else ()
        self._standing = [without_article(plain(word)) for word in typed]  # as a target's words are
        for word in () if self.takes_words else self._standing:
            self._known.resolve(word)
        self.labels = (*self.card.labels, *self._new(()))

    @cached_property
    def quick(self) -> Detector:
        return load_detector(self.card, self._settings, self._is_stream)

    def for_also(self, words: Sequence[str]) -> Labelled:
        """For `labels` and these words."""
        if self.card.takes_prompts:
            return self._prompted([*words, *self._standing, *self.card.labels])
        detector, new = self.quick, self._new(words)
        quick = _selected(detector, range(len(self.card.labels)))
        return (*self.card.labels, *new), _combined(quick, self._by_words(new, SHARPNESS)) if new else quick

    def for_only(self, words: Sequence[str]) -> Labelled:
        """For these words alone, under these names. Those that no detector takes are left out."""
        _check_count(words)
        if self.card.takes_prompts:
            return self._prompted(words)
        if self.takes_words and self.card.name == DEFAULT_MODEL:  # OWL-ViT is the better at its classes too
            return tuple(words), self._by_words(words)
        own = {word: label for word in words if (label := self._known.find(word))}
        new = [word for word in words if word not in own and self.takes_words]
        if not (own or new):
            self._known.resolve(words[0])
        quick = _selected(self.quick, [self.card.labels.index(label) for label in own.values()])
        return (*own, *new), _combined(quick, self._by_words(new)) if new else quick

    def prepare(self, words: Sequence[str]) -> None:
        if not self.card.takes_prompts and (new := self._new(words)):
            self._by_words(new)

    def _new(self, words: Sequence[str]) -> list[str]:
        """The words that the quick detector has no class for."""
        _check_count(words)
        return [word for word in dict.fromkeys([*self._standing, *words]) if not self._known.find(word)]

    def _prompted(self, words: Sequence[str]) -> Labelled:
        detector = cast("PromptedDetector", self.quick)
        detector.labels = tuple(dict.fromkeys(words))
        return detector.labels, detector.detect

    def _by_words(self, labels: Sequence[str], sharpness: float = 1) -> Detect:
        model = self._open_vocabulary
        words = model.words(labels)
        return lambda colors: [model.detect(color, words, sharpness) for color in colors]

    @cached_property
    def _open_vocabulary(self) -> "OpenVocabulary":
        from sgg_ros.perception.open_vocabulary import OpenVocabulary

        return OpenVocabulary(self._settings)


def words_in(text: str, source: str) -> tuple[str, ...]:
    """The words of a list with commas, as they were typed, each once."""
    words: dict[str, str] = {}
    for part in re.split("[,;\n\uff0c]", text):
        if name := plain(part):
            words.setdefault(name, " ".join(part.split()))
    if not words:
        raise InputError(f"{source}: give at least one word, as in keys,wallet")
    _check_count(list(words))
    return tuple(words.values())


def _check_count(words: Sequence[str]) -> None:
    if len(words) > MAX_WORDS:
        raise InputError(f"at most {MAX_WORDS} words can be looked for at once, not {len(words)}")


def _selected(detector: Detector, columns: Sequence[int]) -> Detect:
    kept = [0, 1, 2, 3, *(4 + column for column in columns)]
    return lambda colors: [output[:, kept] for output in detector.detect(colors)]


def _combined(quick: Detect, by_words: Detect) -> Detect:
    return lambda colors: list(map(_joined, quick(colors), by_words(colors)))


def _joined(quick: Floats, by_words: Floats) -> Floats:
    """The quick detector must call a teapot a cup. The word was weighed against that label, so it wins."""
    accepted = by_words[by_words[:, 4:].max(axis=1) >= _ACCEPTED, :4]
    quick = quick[~(iou(quick[:, None, :4], accepted) >= _SAME_THING_IOU).any(axis=1)]
    between = np.zeros((len(by_words), quick.shape[1] - 4))
    after = np.zeros((len(quick), by_words.shape[1] - 4))
    return np.block([[quick, after], [by_words[:, :4], between, by_words[:, 4:]]])
