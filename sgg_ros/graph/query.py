"""Queries such as "red cup on a table"."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from sgg_ros.errors import InputError
from sgg_ros.graph.language.grammar import counted, verb_phrase
from sgg_ros.graph.language.refusals import check_answerable, refuse_words
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.spatial import PLACINGS, Relations, is_photo
from sgg_ros.graph.vocabulary import (
    Vocabulary,
    adjectives,
    common_name,
    place_names,
    plain,
    room_signs,
    without_article,
)

ANY_OBJECT = {"thing": "object", "things": "object"}
SIZES = frozenset({"small", "medium", "large"})  # the other adjectives are colours
JOINERS = "and", "or"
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
_POSTURES = "sitting", "standing", "lying", "laying", "sleeping", "resting", "hanging", "placed"
_POSTURE = re.compile(f"^(sit|stand|sleep|lying) (?=({'|'.join(PLACINGS)}|behind)$)")


@dataclass(frozen=True)
class Noun:
    """`label` is the common name of `own_label`, which is the vocabulary's word for what was typed.

    A graph keeps one colour for a thing, so any one of several colours will do.
    """

    label: str
    adjectives: frozenset[str] = frozenset()
    own_label: str = field(default="", compare=False)

    @property
    def sizes(self) -> frozenset[str]:
        return self.adjectives & SIZES

    @property
    def colors(self) -> frozenset[str]:
        return self.adjectives - SIZES

    @property
    def text(self) -> str:
        """Such as "large orange and white bowl"."""
        return " ".join(filter(None, [*self.sizes, " and ".join(sorted(self.colors)), self.label]))

    def describes(self, node: Node) -> bool:
        return self.label in nouns_of(node) and not (self.adjectives and self.mismatch(node))

    def mismatch(self, node: Node) -> str:
        """Which adjective does not fit the node, as in "it is blue"; empty if all do."""
        for asked, attribute, name in (self.colors, "color", "colour"), (self.sizes, "size", "size"):
            if asked and asked.isdisjoint(node.attributes.values()):
                value = node.attributes.get(attribute)
                return f"it is {value}" if value else f"its {name} is not known"
        return ""


@dataclass(frozen=True)
class Description:
    """In "cup on table next to chair", the last clause may describe either the cup or the table."""

    subject: Noun
    clauses: tuple[tuple[str, Noun], ...] = ()

    def nodes(self, graph: SceneGraph) -> list[Node]:
        """Those that it stands for, most confident first."""
        matcher = Matcher(self, graph)
        return [node for node in matcher.candidates() if matcher.fits(node)]


class Matcher:
    """Holds the nodes of one graph against one description, and says why one does not fit."""

    def __init__(self, description: Description, graph: SceneGraph) -> None:
        self._subject, self._clauses, self._graph = description.subject, description.clauses, graph
        self._relations = Relations(graph)
        self._landmarks = {
            noun: frozenset(node.id for node in graph.nodes if noun.describes(node))
            for _, noun in self._clauses
        }
        self._reached = cache(self._reached_from)  # all that is on one table shares the way on from there

    def candidates(self) -> list[Node]:
        """The nodes with the first noun's label, most confident first."""
        nodes = filter(Noun(self._subject.label).describes, self._graph.nodes)
        return sorted(nodes, key=lambda node: -node.confidence)

    def fits(self, node: Node) -> bool:
        return self._subject.describes(node) and self._failed_clause(node) is None

    def mismatch(self, node: Node) -> str:
        """A phrase on what does not fit one of the `candidates`; empty if it fits."""
        if (phrase := self._subject.mismatch(node)) or not (clause := self._failed_clause(node)):
            return phrase
        predicate, noun = clause
        rooms = {"room", *room_signs(), *(common_name(room.label) for room in self._graph.layer("room"))}
        if predicate == "in" and noun.label in rooms:
            names = [room.label for room in self._relations.rooms_of(node)]
            if not names or names[0] == "room":
                return "its room has no name yet" if names else "it is in no known room"
            return f"it is in {'' if names[0][:1].isupper() else 'the '}{names[0]}"
        if not self._landmarks[noun] - {node.id}:
            return f"no {'other ' * bool(self._landmarks[noun])}{noun.text} was seen"
        verb, _, rest = verb_phrase(predicate, is_plural=False).partition(" ")
        return f"it {f'is not {rest}' if verb == 'is' else 'does not have'} {counted(noun.text, 1)}"

    def unseen_landmarks(self) -> list[Noun]:
        return [noun for noun, ids in self._landmarks.items() if not ids]

    def _failed_clause(self, node: Node) -> tuple[str, Noun] | None:
        own, groups = frozenset([node.id]), set[frozenset[int]]()
        for clause in self._clauses:
            if not (groups := {found for ids in (own, *groups) if (found := self._reached(ids, clause))}):
                return clause
        return None

    def _reached_from(self, ids: frozenset[int], clause: tuple[str, Noun]) -> frozenset[int]:
        predicate, landmarks = clause[0], self._landmarks[clause[1]]
        return frozenset(other for one in ids for other in self._relations.among(one, predicate, landmarks))


def query(graph: SceneGraph, text: str) -> list[Node]:
    """The nodes that the first noun of `text` stands for, most confident first.

    Raises `InputError` for a text that is not understood, or that could never match.
    """
    check_answerable(description := parse(text, graph), graph)
    return description.nodes(graph)


def nouns_of(node: Node) -> tuple[str, str]:
    return common_name(node.label), node.layer


def words_of(graph: SceneGraph, more: Iterable[str] = ()) -> tuple[Vocabulary, dict[str, str]]:
    """The nouns that a query of this graph may use, and the predicate of each wording."""
    labels = sorted({*Vocabulary().labels, *more, *place_names(), *(node.label for node in graph.nodes)})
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
    """`subjects` has the labels that the first noun may be, if not the graph's. `places` are more nouns."""
    vocabulary, wordings = words_of(graph, (*(subjects.labels if subjects else ()), *places))
    return described(text, vocabulary, wordings, subjects or vocabulary)


def described(
    text: str, vocabulary: Vocabulary, wordings: dict[str, str], subjects: Vocabulary
) -> Description:
    first, *rest = [text] if vocabulary.find(text) else phrases(text, wordings)
    subject = _noun(first, subjects)
    clauses = (
        (wordings[word], _noun(part, vocabulary)) for word, part in zip(rest[::2], rest[1::2], strict=True)
    )
    return Description(subject, tuple(clauses))


def phrases(text: str, wordings: Iterable[str]) -> list[str]:
    """A noun, and then a predicate and a noun for each clause."""
    pattern = "|".join(map(re.escape, sorted(wordings, key=len, reverse=True)))
    return re.split(f" ({pattern}) ", plain(text))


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
