"""Which words of a target or a query may become a new label. Models find something for any text."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from sgg_ros.errors import InputError
from sgg_ros.graph.language.parser import ANY_OBJECT, JOINERS
from sgg_ros.graph.language.refusals import refuse_connectives
from sgg_ros.graph.vocabulary import (
    ARTICLES,
    Vocabulary,
    adjectives,
    indoor_name,
    indoor_words,
    needs,
    place_names,
    plain,
    without_article,
)
from sgg_ros.graph.word_vectors import shipped_words

ADD_IT = "add the word to perception.labels"  # the advice for a word that is refused, but meant
_SLIP = 0.8  # the likeness in spelling to a known name, from which an unknown word is a typing slip
_GRAMMAR = {*ARTICLES, "i", "me", "you", "is", "that", "from", "on", "in", "under", "near", "every", "each"}
_NO_KIND = re.compile(  # a count of things, a need, or a bare number
    r"(\d+|two|three|four|five|six|seven|eight|nine|ten|all|both) .*s|(some|any|every)thing.*|[\d ]+"
)


def new_label(noun: str, known: Vocabulary, remembered: Vocabulary, rooms: Sequence[str]) -> str:
    """The label for a `plain` noun that is none of `known`. `remembered` has the labels in use elsewhere.

    Sizes and colours come off a familiar word, and are checked as for any label. They stay on other words, as
    in "green beans".
    """
    words = without_article(noun).split()
    start = next((at for at, word in enumerate(words) if word not in (*adjectives(), *JOINERS)), len(words))
    for rest in (" ".join(words[at:]) for at in range(start + 1)):
        if label := remembered.find(rest) or (indoor_name(rest) and rest):
            return label
    _refuse(" ".join(words[start:]), known, rooms)
    return " ".join(words)


def _refuse(name: str, known: Vocabulary, rooms: Sequence[str]) -> None:
    if name.startswith("something "):
        raise InputError(f"{name!r} is no known need; ask for a thing, or for {', '.join(needs())}")
    refuse_connectives(name)
    rest, _, last = name.rpartition(" ")
    is_no_name = not _GRAMMAR.isdisjoint(name.split()) or (last in adjectives() and known.find(rest))
    if (
        is_no_name
        or _NO_KIND.fullmatch(name)
        or name in ("", *ANY_OBJECT, *place_names(), *map(plain, rooms))
    ):
        raise InputError("that names no one kind of thing; say only what to find, such as 'keys'")
    if not all(shipped_words().of(word).any() for word in name.split()):
        names = {word: word for word in indoor_words()} | known.names
        if near := get_close_matches(name, names, 3, _SLIP):
            labels = ", ".join(dict.fromkeys(names[each] for each in near))
            raise InputError(
                f"unknown label {name!r}; the nearest known labels are {labels}. If it is meant, {ADD_IT}"
            )
