"""What the models are asked for a label, and which other words it competes with."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np

from sgg_ros.arrays import Floats, Mask
from sgg_ros.graph.vocabulary import (
    Vocabulary,
    common_name,
    indoor_name,
    indoor_words,
    kind_name,
    kind_of,
    plain_words,
)

_BACKGROUND = ("wall", "floor", "ceiling", "table top", "shadow", "doorway")  # what a box on no thing shows
_SYNONYMS = 0.945  # the cosine of SigLIP's vectors from which two words mean the same, as sneakers and shoes


@cache
def rivals() -> tuple[str, ...]:
    return tuple(chain(*map(phrases_for, [*Vocabulary().labels, *indoor_words()]), _BACKGROUND))


def phrases_for(label: str) -> list[str]:
    """A kind's own name stands for all its looks: a desk is a dining table too, and a mouse is no animal."""
    phrase = _phrase_for(label)
    return (phrase == kind_name(phrase) and kind_of(phrase).looks) or [phrase]


def _phrase_for(label: str) -> str:
    """The models know a faucet better than a tap, and a potted plant better than a pottedplant."""
    words, known = plain_words(label), common_name(label)
    spellings = {name.replace(" ", ""): name for name in (known, *kind_of(known).also)}
    return indoor_name(label) or spellings.get(words, words)


def competitors(labels: Sequence[str], likeness: Floats) -> Mask:
    """(labels, rivals): the rivals that mean something else. A red stapler must beat the plain stapler."""
    is_synonym = likeness > _SYNONYMS
    for row, label in zip(is_synonym, labels, strict=True):
        phrase = _phrase_for(label)
        row &= [f" {rival} " not in f" {phrase} " for rival in rivals()]
        row |= np.isin(rivals(), [phrase, *phrases_for(kind_name(label))])
    return np.asarray(~is_synonym)
