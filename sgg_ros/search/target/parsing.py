"""From what a user types to the sought objects."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from sgg_ros.errors import InputError
from sgg_ros.graph.appearance import PhotoSet
from sgg_ros.graph.language.matching import SIZES, Description, Noun
from sgg_ros.graph.language.new_words import ADD_IT, new_label
from sgg_ros.graph.language.parser import parse, phrases, words_of
from sgg_ros.graph.language.refusals import check_answerable, refuse_as_label
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import (
    Vocabulary,
    adjectives,
    common_name,
    needs,
    place_names,
    plain,
    without_article,
)
from sgg_ros.search.target.description import NAMELESS, SoughtObject
from sgg_ros.sensing.photos import check_count

MAX_THINGS = 10  # in one search: a stated limit
_SEPARATOR = re.compile("[,;&\uff0c\u3001]")
# What a request has beside its things, in `plain` words.
_FILLER = re.compile(
    "^(please )?(find( me)?|(look|search) for|where (is|are|s)) "
    "|^please |(^| )please$| (that|which) (is|are|s)(?= )"
)


def things_named(
    text: str,
    known: Vocabulary,
    graph: SceneGraph,
    rooms: Sequence[str],
    room: str,
    photos: Sequence[bytes],
    enrolled: Iterable[PhotoSet],
    any_words: bool,
) -> tuple[SoughtObject, ...]:
    """The sought objects of a text: see `Target.parse`.

    `room` is the one of `rooms` that they must be in, or empty.
    """
    named = {thing.name: thing for thing in reversed(list(enrolled))}  # the first of a name stands
    met = [need for need, labels in needs().items() if any_words or {*labels} & {*known.labels}]
    vocabulary = Vocabulary([*reversed(named), *known.labels, *met])
    confined = (("in", Noun(common_name(room))),) if room else ()
    things: dict[tuple[str, Description], SoughtObject] = {}
    parts = _parts(text if plain(text) or not photos else NAMELESS, vocabulary)
    if photos and len(parts) > 1:
        raise InputError("photos show one thing; enrol each of several under a name, and ask for the names")
    for part in parts:
        if photos:
            asked = _shown_thing(part, graph, vocabulary, rooms)
        elif any_words:
            in_use = [*(label for label, _ in things), *sorted({node.label for node in graph.objects})]
            asked = _any_thing(part, graph, vocabulary, Vocabulary(in_use), rooms)
        else:
            asked = parse(part, graph, vocabulary, rooms)
        check_answerable(asked, graph, rooms)
        _check_landmarks(asked, [*known.labels, *rooms, *(node.label for node in graph.nodes)])
        label, description = asked.subject.own_label, Description(asked.subject, asked.clauses + confined)
        called = without_article(part) if asked.clauses or asked.subject.adjectives else label
        shown = _shown(label, named.get(label), photos, known)
        things.setdefault((label, description), SoughtObject(called, label, description, shown))
    return tuple(things.values())


def _shown_thing(text: str, graph: SceneGraph, subjects: Vocabulary, rooms: Sequence[str]) -> Description:
    """A thing in photos may have any name: the first noun, or else all of the text."""
    for name in None, phrases(text, words_of(graph)[1])[0], plain(text):
        try:
            asked = parse(text, graph, _with(subjects, without_article(name)) if name else subjects, rooms)
        except InputError as error:
            refusal = error
        else:
            refuse_as_label(asked.subject.own_label if name else "")
            return asked
    raise refusal


def _any_thing(
    text: str, graph: SceneGraph, subjects: Vocabulary, remembered: Vocabulary, rooms: Sequence[str]
) -> Description:
    """The first noun may be a new label. A landmark may not, since nothing would look for it."""
    with suppress(InputError):
        return parse(text, graph, subjects, rooms)
    noun = phrases(text, words_of(graph)[1])[0]
    try:
        parse(noun, graph, subjects, rooms)
    except InputError:
        subjects = _with(subjects, new_label(noun, subjects, remembered, rooms))
    try:
        return parse(text, graph, subjects, rooms)
    except InputError as error:
        raise InputError(f"{error}. For a new landmark, {ADD_IT}") from error


def _with(vocabulary: Vocabulary, label: str) -> Vocabulary:
    return Vocabulary([*vocabulary.labels, label])


def _check_landmarks(asked: Description, labels: Iterable[str]) -> None:
    """A clause can hold only if its noun can come into the graph."""
    seen = {*place_names(), *map(common_name, labels)}
    for _, noun in asked.clauses:
        if noun.label not in seen:
            raise InputError(f"the detector has no label {noun.own_label!r}; name another landmark, or none")


def _shown(
    label: str, enrolled: PhotoSet | None, photos: Sequence[bytes], known: Vocabulary
) -> PhotoSet | None:
    if enrolled:
        check_count(len(enrolled.photos) + len(photos))
        return PhotoSet(label, (*enrolled.photos, *photos), known.find(enrolled.kind) or enrolled.kind)
    return PhotoSet(label, tuple(photos), "" if label == NAMELESS else label) if photos else None


def _parts(text: str, vocabulary: Vocabulary) -> list[str]:
    """A label may have a comma or an "and" of its own, but "tv, remote" is not a tv remote."""
    is_label = (label := vocabulary.find(text)) and _SEPARATOR.search(label)
    parts = []
    for listing in [text] if is_label else text.split(";"):
        parts += _with_colors_joined(
            [
                plain(part) if vocabulary.find(part) else _FILLER.sub("", plain(part))
                for piece in ([listing] if is_label else _SEPARATOR.split(listing))
                for part in ([piece] if vocabulary.find(piece) else re.split(r"(?i)\band\b", piece))
            ],
            vocabulary,
        )
    if not parts:
        raise InputError(f"{text!r} names nothing; say what to find, such as 'banana'")
    if len(parts) > MAX_THINGS:
        raise InputError(f"a search takes at most {MAX_THINGS} things, not {len(parts)}")
    return parts


def _with_colors_joined(parts: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Mend "orange" and "white bowl", which were one thing. "An orange" and "a white bowl" are two."""
    wordings = words_of(SceneGraph())[1]
    joined: list[str] = []
    for part in filter(None, reversed(parts)):
        last, noun = part.split()[-1], phrases(joined[0], wordings)[0] if joined else ""
        following = adjectives().get(noun.partition(" ")[0]) if not vocabulary.find(noun) else None
        # A size comes before colours, so "orange and large bowl" starts with the fruit.
        is_a_thing = vocabulary.find(last) and following in SIZES
        if last in adjectives() and following and not is_a_thing:
            joined[0] = f"{part} and {joined[0]}"
        else:
            joined.insert(0, part)
    return joined
