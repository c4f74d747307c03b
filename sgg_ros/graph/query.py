"""Queries such as "red cup on a table"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import (
    Vocabulary,
    adjectives,
    common_name,
    place_names,
    plain,
    without_article,
)

ANY_OBJECT = {"thing": "object", "things": "object"}
_COPULA = re.compile("( that| which)? (is|are|do (i|we) have)( there)?$")


@dataclass(frozen=True)
class Noun:
    """`label` is the common name of `own_label`, which is the vocabulary's word for what was typed."""

    label: str
    adjectives: frozenset[str] = frozenset()
    own_label: str = field(default="", compare=False)

    def describes(self, node: Node) -> bool:
        return self.label in nouns_of(node) and self.adjectives <= set(node.attributes.values())


@dataclass(frozen=True)
class Description:
    """In "cup on table next to chair", the last clause may describe either the cup or the table."""

    subject: Noun
    clauses: tuple[tuple[str, Noun], ...] = ()

    def nodes(self, graph: SceneGraph) -> list[Node]:
        """Those that it stands for, most confident first."""
        nouns = {noun for _, noun in self.clauses}
        matches = {noun: frozenset(node.id for node in graph.nodes if noun.describes(node)) for noun in nouns}
        related = related_nodes(graph) if self.clauses else {}

        @cache  # all that is on one table shares the way on from there
        def reached(ids: frozenset[int], clause: int) -> frozenset[int]:
            predicate, noun = self.clauses[clause]
            return matches[noun] & {other for one in ids for other in related.get((one, predicate), ())}

        def fits(node: Node) -> bool:
            own, groups = frozenset([node.id]), set[frozenset[int]]()
            for clause in range(len(self.clauses)):
                if not (groups := {found for ids in (own, *groups) if (found := reached(ids, clause))}):
                    return False
            return True

        found = filter(fits, filter(self.subject.describes, graph.nodes))
        return sorted(found, key=lambda node: -node.confidence)


def query(graph: SceneGraph, text: str) -> list[Node]:
    """The nodes that the first noun of `text` stands for, most confident first."""
    return parse(text, graph).nodes(graph)


def related_nodes(graph: SceneGraph) -> dict[tuple[int, str], set[int]]:
    related = defaultdict(set)
    readings = {name: load_ontology().readings(name) for name in {edge.predicate for edge in graph.relations}}
    owners = {edge.subject: edge.object for edge in graph.relations if edge.predicate == "part of"}
    for edge in graph.relations:
        names, inverses = readings[edge.predicate]
        # What is on a table's top is on the table.
        for other in {edge.object, owners.get(edge.object, edge.object)} if "on" in names else [edge.object]:
            for name in (edge.predicate, *names):
                related[edge.subject, name].add(other)
            for name in inverses:
                related[other, name].add(edge.subject)
    buildings = {room.id: related.get((room.id, "in"), ()) for room in graph.layer("room")}
    for (_, predicate), others in related.items():
        if predicate == "in":  # what is in a room is in its building
            others.update(*[buildings.get(other, ()) for other in others])
    return related


def nouns_of(node: Node) -> tuple[str, str]:
    return common_name(node.label), node.layer


def words_of(graph: SceneGraph, more: Iterable[str] = ()) -> tuple[Vocabulary, dict[str, str]]:
    """The nouns that a query of this graph may use, and the predicate of each wording."""
    labels = sorted({*Vocabulary().labels, *more, *place_names(), *(node.label for node in graph.nodes)})
    return Vocabulary(labels, ANY_OBJECT), {
        edge.predicate: edge.predicate for edge in graph.relations
    } | load_ontology().wordings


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
    label = vocabulary.resolve(" ".join(words))
    return Noun(common_name(label), frozenset(given), label)
