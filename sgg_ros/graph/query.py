"""Queries such as "red cup on a table"."""

import re
from collections import defaultdict
from dataclasses import dataclass

from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import (
    Vocabulary,
    adjectives,
    common_name,
    place_names,
    plain,
    predicate_names,
    without_article,
)

_INVERSES = {"next to": ["next to"], "under": ["above", "on"], "above": ["under"]}


@dataclass(frozen=True)
class _Noun:
    label: str
    adjectives: frozenset[str]

    def describes(self, node: Node) -> bool:
        return self.label in nouns_of(node) and self.adjectives <= set(node.attributes.values())


def query(graph: SceneGraph, text: str) -> list[Node]:
    """The nodes that the first noun of `text` stands for, most confident first.

    In "cup on table next to chair", the last clause may describe either the cup or the table.
    """
    nouns, predicates = _parse(text, graph)
    matches = [{node.id for node in graph.nodes if noun.describes(node)} for noun in nouns]
    related = related_nodes(graph)
    found = []
    for node in graph.nodes:
        if node.id in matches[0]:
            previous = {node.id}
            for predicate, objects in zip(predicates, matches[1:], strict=True):
                previous = objects & {to for one in previous | {node.id} for to in related[one, predicate]}
                if not previous:
                    break
            else:
                found.append(node)
    return sorted(found, key=lambda node: -node.confidence)


def related_nodes(graph: SceneGraph) -> dict[tuple[int, str], set[int]]:
    related = defaultdict(set)
    for relation in graph.relations:
        related[relation.subject, relation.predicate].add(relation.object)
        for predicate, inverses in _INVERSES.items():
            if relation.predicate in inverses:
                related[relation.object, predicate].add(relation.subject)
    return related


def nouns_of(node: Node) -> tuple[str, str]:
    return common_name(node.label), node.layer


def words_of(graph: SceneGraph) -> tuple[Vocabulary, dict[str, str]]:
    """The nouns that a query of this graph may use, and the predicate of each wording."""
    labels = sorted({*Vocabulary().labels, *place_names(), *(node.label for node in graph.nodes)})
    return Vocabulary(labels), {
        edge.predicate: edge.predicate for edge in graph.relations
    } | predicate_names()


def _parse(text: str, graph: SceneGraph) -> tuple[list[_Noun], list[str]]:
    vocabulary, wordings = words_of(graph)
    pattern = "|".join(map(re.escape, sorted(wordings, key=len, reverse=True)))
    parts = [text] if vocabulary.find(text) else re.split(f" ({pattern}) ", plain(text))
    return [_noun(part, vocabulary) for part in parts[::2]], [wordings[part] for part in parts[1::2]]


def _noun(text: str, vocabulary: Vocabulary) -> _Noun:
    words, given = without_article(text).split(" "), set()
    while len(words) > 1 and words[0] in adjectives() and not vocabulary.find(" ".join(words)):
        given.add(adjectives()[words.pop(0)])
    return _Noun(common_name(vocabulary.resolve(" ".join(words))), frozenset(given))
