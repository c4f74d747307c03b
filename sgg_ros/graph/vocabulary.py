"""Labels: what users call them, and what is known about each kind of thing."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Annotated, Any

import yaml
from pydantic import StringConstraints

from sgg_ros.errors import InputError, nearest
from sgg_ros.files import DATA

MAX_TEXT_LENGTH = 200  # of a label or a query; a limit on input
FURNITURE_SIZE_M = 0.6  # a kind of this size or more is furniture; chosen
CLEAR_SHARE = 0.5  # a view is clear if it shows this share of a thing; chosen
_PORTABLE_SIZE_M = 0.7  # a kind up to this size can be carried; chosen
ROOMS = ("kitchen", "dining room", "living room", "bedroom", "bathroom", "office", "hall")
ARTICLES = ("a", "an", "the", "my", "your", "his", "her", "our", "their", "any", "some")
# A label or a predicate in a user's file.
Term = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT_LENGTH)]


@dataclass(frozen=True)
class Kind:
    """What is known about a kind of thing, from `vocabulary.yaml` or `words.yaml`. Others have no size."""

    size_m: float | None = None
    width_m: float | None = None
    part_of: list[str] = field(default_factory=list)
    on_floor: bool = False
    solid: bool = False
    moves: bool = False
    hollow: bool = False
    thin: bool = False
    hangs: bool = False
    also: list[str] = field(default_factory=list)
    looks: list[str] = field(default_factory=list)
    is_a: str = ""

    @property
    def is_furniture(self) -> bool:
        return self.size_m is not None and self.size_m >= FURNITURE_SIZE_M

    @property
    def is_portable(self) -> bool:
        return not self.moves and self.rough_size_m <= _PORTABLE_SIZE_M

    @property
    def rough_size_m(self) -> float:
        """Its size or, if the kind has none, a default for use in tolerances."""
        return self.size_m or 0.3

    @property
    def clear_range_m(self) -> float:
        """How close a view must be to count as clear, when results are scored."""
        return 6.0 if self.is_furniture else 3.0

    def is_part_of(self, label: str) -> bool:
        """Whether a thing with this label, in any detector's wording, has a part that looks like this."""
        return common_name(label) in self.part_of

    def size_fit(self, longest_side_m: float) -> float:
        """From 0 to 1, how well a sighting's size suits this kind. Furniture is often seen in part."""
        ratio = math.log(max(longest_side_m, 0.01) / (0.85 * self.size_m)) if self.size_m else 0.0
        return math.exp(-0.5 * (ratio / (1.2 if ratio < 0 and self.is_furniture else 0.6)) ** 2)

    def could_span(self, plan_m: float) -> bool:
        """Whether one of them, seen from several sides, could cover this much floor in one direction."""
        return self.width_m is None or plan_m <= 1.7 * self.width_m

    def could_measure(self, longest_side_m: float) -> bool:
        """Whether a sighting of this size is plausible. A part may be much smaller than the whole."""
        smallest = 0.2 if self.on_floor else 0.1
        return self.size_m is None or smallest * self.size_m <= longest_side_m <= 2.5 * self.size_m


class Vocabulary:
    """Maps what users type onto a detector's labels, by default COCO's.

    `also` gives the label of further names, which yield to all others.
    """

    def __init__(self, labels: Iterable[str] | None = None, also: Mapping[str, str] | None = None) -> None:
        self.labels: tuple[str, ...] = tuple(_shipped()["labels"] if labels is None else labels)
        self.names: dict[str, str] = {}  # each name that is understood, and its label
        # A label's own name beats another label's synonym or plural.
        for label in self.labels:
            self.names.setdefault(plain_words(label), label)
        for label in self.labels:
            for name in _other_names(label, label not in _shipped()["labels"] and bool(indoor_name(label))):
                self.names.setdefault(name, label)
        for name, label in (also or {}).items():
            self.names.setdefault(name, label)

    def find(self, text: str) -> str | None:
        name = plain(text)
        return self.names.get(name) or self.names.get(without_article(name))

    def resolve(self, text: str) -> str:
        label = self.find(text)
        if label is None:
            names = nearest(without_article(plain(text)), self.names, count=12)
            labels = list(dict.fromkeys(self.names[name] for name in names))[:3]
            raise InputError(f"unknown label {text!r}; the nearest known labels are {', '.join(labels)}")
        return label


def plain(text: str) -> str:
    """The `plain_words` of what a user has typed."""
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"{text[:20]!r}... is longer than {MAX_TEXT_LENGTH} characters")
    return plain_words(text)


@lru_cache(maxsize=4096)
def plain_words(text: str) -> str:
    """The words of the text in lower case, with one space between them."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def without_article(name: str) -> str:
    return re.sub(f"^({'|'.join(ARTICLES)}) ", "", name)


@cache
def common_name(label: str) -> str:
    """The shipped label that means the same as another detector's or a data set's, else the label itself."""
    return _shipped_vocabulary().find(plain_words(label)[:MAX_TEXT_LENGTH]) or label


@cache
def kind_of(label: str) -> Kind:
    label = labels_for(label)[0]
    word = None if coco_kind_of(label).size_m else indoor_name(label)
    return Kind(**indoor_words()[word]) if word else coco_kind_of(label)


@cache
def kind_name(label: str) -> str:
    """The same for all wordings of one kind of thing, whether COCO has a class for it or not."""
    name = common_name(label)
    return name if name in _shipped()["labels"] else indoor_name(label) or plain_words(label)


@cache
def is_person(label: str) -> bool:
    return common_name(label) == "person"


def labels_for(label: str) -> tuple[str, ...]:
    """The labels that meet a need such as "something to drink", the usual one first; else the label alone."""
    return needs().get(label, (label,))


def labels_meeting(label: str, labels: Collection[str]) -> list[str]:
    """Those of a detector's `labels` that are this label, a narrower kind, or that meet this need."""
    return [each for each in labels if each == label or kind_name(label) in broader_names(each)]


@cache
def broader_names(label: str) -> tuple[str, ...]:
    """The broader kind, as a lamp is for a floor lamp, and the needs that such a thing meets."""
    met = (need for need, labels in needs().items() if kind_name(label) in labels)
    return tuple(filter(None, [kind_of(label).is_a, *met]))


@cache
def needs() -> dict[str, tuple[str, ...]]:
    return {need: tuple(labels) for need, labels in _shipped()["needs"].items()}


@cache
def coco_kind_of(label: str) -> Kind:
    """As `kind_of`, without the indoor words. The shipped models were trained with these kinds."""
    return Kind(**_shipped()["labels"].get(common_name(label), {}))


@cache
def indoor_words() -> dict[str, Any]:
    """The indoor things that COCO has no class for, each with the fields of its `Kind`."""
    return dict(yaml.load((DATA / "words.yaml").read_bytes(), yaml.CSafeLoader)["labels"])


def indoor_name(label: str) -> str | None:
    """The one of the `indoor_words` that means the same as this label."""
    return _indoor_names().get(plain_words(label))


@cache
def adjectives() -> dict[str, str]:
    """Each known wording, and the value of an attribute that it stands for."""
    return {name: names[0] for names in map(str.split, _shipped()["adjectives"]) for name in names}


def room_signs() -> dict[str, dict[str, float]]:
    return dict(_shipped()["rooms"])


def place_names() -> list[str]:
    """Nouns that a query may use even if a graph has no such node."""
    return ["object", "surface", "room", "building", *ROOMS]


@cache
def _indoor_names() -> dict[str, str]:
    return {name: word for word in indoor_words() for name in _other_names(word, True)}


@lru_cache(maxsize=4096)
def _other_names(label: str, is_indoor: bool) -> list[str]:
    names = [plain_words(label)]
    for own, entry in (indoor_words() if is_indoor else _shipped()["labels"]).items():
        spaced = [own, *entry.get("also", [])]
        # PASCAL VOC runs words together, as in "diningtable", and RT-DETR and D-FINE took over its labels.
        synonyms = [*spaced, *(name.replace(" ", "") for name in spaced if " " in name)]
        if names[0] in synonyms:
            names += synonyms
    return [form for name in names for form in (name, f"{name}s", f"{name}es", re.sub("y$", "ies", name))]


@cache
def _shipped() -> Any:
    return yaml.load((DATA / "vocabulary.yaml").read_bytes(), yaml.CSafeLoader)


@cache
def _shipped_vocabulary() -> Vocabulary:
    return Vocabulary()
