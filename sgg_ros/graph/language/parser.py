"""The parser of descriptions: from "red cup on a table" to nouns and predicates."""

import re
from collections.abc import Iterable, Mapping

from sgg_ros.errors import InputError
from sgg_ros.graph.language.matching import LOOKS_LIKE, Description, Noun
from sgg_ros.graph.language.refusals import refuse_words
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.spatial import PLACINGS, is_photo
from sgg_ros.graph.vocabulary import (
    Vocabulary,
    adjectives,
    common_name,
    indoor_words,
    kind_name,
    kind_of,
    needs,
    place_names,
    plain,
    without_article,
)

ANY_OBJECT = {"thing": "object", "things": "object"}  # nouns that stand for every object
JOINERS = "and", "or"  # between two colours
_COPULA = re.compile("( that| which)? (is|are|do (i|we) have)( there)?$")
# The ontology makes one predicate of "near" and "next to", but to people "near" is the wider.
_NEAR = "near", "near to", "nearby", "close to", "close by", "by", "at", "around"
_MORE_WORDINGS = {
    "inside of": "in",
    "alongside": "next to",
    "right next to": "next to",
    "to the left of": "left of",
    "to the right of": "right of",
    "containing": "contain",
    "contains": "contain",
}
# As in "lying on".
_POSTURES = "sitting", "standing", "lying", "laying", "sleeping", "resting", "hanging", "placed"
_POSTURE = re.compile(f"^(sit|stand|sleep|lying) (?=({'|'.join(PLACINGS)}|behind)$)")


def words_of(graph: SceneGraph, more: Iterable[str] = ()) -> tuple[Vocabulary, dict[str, str]]:
    """The nouns that a query of this graph may use, and the predicate of each wording."""
    own = {node.label for node in graph.nodes} | {
        node.attributes.get(LOOKS_LIKE, "object") for node in graph.nodes
    }
    labels = sorted({*Vocabulary().labels, *more, *place_names(), *needs(), *own})
    taken, broader = set(map(kind_name, labels)), {kind_of(label).is_a for label in own}
    is_surveyed = bool(graph.word_vectors)  # then all the indoor words were looked for
    labels += [word for word in indoor_words() if word not in taken and (is_surveyed or word in broader)]
    wordings = with_everyday_wordings(
        {edge.predicate: edge.predicate for edge in graph.relations} | load_ontology().wordings
    )
    if not is_photo(graph):
        wordings = {wording: without_posture(predicate) for wording, predicate in wordings.items()}
    return Vocabulary(labels, ANY_OBJECT), wordings


def with_everyday_wordings(wordings: Mapping[str, str]) -> dict[str, str]:
    """Adds what people type beside a model's predicates, such as "at" and "standing next to"."""
    known = {**_MORE_WORDINGS, **wordings, **dict.fromkeys(_NEAR, "near")}
    placings = {wording: name for wording, name in known.items() if name in (*PLACINGS, "behind")}
    return {f"{verb} {wording}": name for verb in _POSTURES for wording, name in placings.items()} | known


def without_posture(predicate: str) -> str:
    """From "sit on" to "on": a cup that sits on a table is just on it."""
    return _POSTURE.sub("", predicate)


def parse(
    text: str, graph: SceneGraph, subjects: Vocabulary | None = None, places: Iterable[str] = ()
) -> Description:
    """Read `text`. The first noun is one of `subjects`, if given. `places` are more nouns to allow."""
    vocabulary, wordings = words_of(graph, (*(subjects.labels if subjects else ()), *places))
    return described(text, vocabulary, wordings, subjects or vocabulary)


def described(
    text: str, vocabulary: Vocabulary, wordings: dict[str, str], subjects: Vocabulary
) -> Description:
    first, *rest = [text] if vocabulary.find(text) else phrases(text, wordings)
    subject, clauses = _noun(first, subjects), zip(rest[::2], rest[1::2], strict=True)
    return Description(subject, tuple((wordings[word], _noun(part, vocabulary)) for word, part in clauses))


def phrases(text: str, wordings: Iterable[str]) -> list[str]:
    """Split the text into a noun, and then a predicate and a noun for each clause."""
    pattern = "|".join(map(re.escape, sorted(wordings, key=len, reverse=True)))
    words = plain(text)
    need = max((need for need in needs() if f"{words} ".startswith(f"{need} ")), key=len, default="")
    first, *rest = re.split(f" ({pattern}) ", words.removeprefix(need))  # "something to sit on" is one noun
    return [need + first, *rest]


def without_copulas(text: str, wordings: Iterable[str]) -> str:
    """From "cups that are on the table" to "cups on the table"."""
    return " ".join(_COPULA.sub("", phrase) for phrase in phrases(text, wordings))


def _noun(text: str, vocabulary: Vocabulary) -> Noun:
    words, given = (text if text in vocabulary.names else without_article(text)).split(" "), set()
    while len(words) > 1 and words[0] in adjectives() and not vocabulary.find(" ".join(words)):
        given.add(adjectives()[words.pop(0)])
        if len(words) > 2 and words[0] in JOINERS and words[1] in adjectives():
            words.pop(0)
    name = " ".join(words)
    try:
        label = vocabulary.resolve(name)
    except InputError as error:
        refuse_words(name)
        if any(map(vocabulary.find, words)):
            known = f"a size, a colour and the relations {', '.join(PLACINGS[:-1])}"
            raise InputError(f"{error}; beside labels, only {known} are understood") from error
        raise
    return Noun(common_name(label), frozenset(given), label)
