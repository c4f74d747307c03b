"""Finding nodes by words that are no label, through their word vectors."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.language.matching import LOOKS_LIKE, Noun
from sgg_ros.graph.language.new_words import new_label
from sgg_ros.graph.language.parser import described, phrases, words_of
from sgg_ros.graph.language.refusals import refuse_words
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import Vocabulary, coco_kind_of, indoor_name, kind_of
from sgg_ros.sensing.poses import gap_to_box_m

_FITS = 0.0  # the least log odds of a word against all its rivals; set on rendered homes and photos
_FITS_A_CLASS = 1.4  # likewise, if the quick detector has a class for it and was not convinced
_SAME_THING_M = 0.1  # a node this near to a better match is a part of it, or its double

Compare = Callable[[str, Floats], Floats]  # from a word and (N, length) word vectors to N log odds


def with_lookalikes(graph: SceneGraph, text: str, compare: Compare) -> SceneGraph | None:
    """The graph, with the nodes marked that look like the text's new words. None if a word fits nothing.

    A word is new if no node has it as a label.
    """
    for word in _new_words(graph, text) if graph.word_vectors else ():
        if not (alike := _alike(graph, word, compare)):
            return None
        unnamed = [replace(node, label=word) for node in graph.unnamed if node.id in alike]
        nodes = [
            replace(node, confidence=alike[node.id], attributes={**node.attributes, LOOKS_LIKE: word})
            if node.id in alike
            else node
            for node in (*graph.nodes, *unnamed)
        ]
        in_rooms = [
            Relation(node.id, "in", room.id, 1.0) for node in unnamed for room in _rooms_at(node, graph)
        ]
        rest = tuple(node for node in graph.unnamed if node.id not in alike)
        graph = replace(graph, nodes=tuple(nodes), relations=(*graph.relations, *in_rooms), unnamed=rest)
    return graph


def _new_words(graph: SceneGraph, text: str) -> list[str]:
    vocabulary, wordings = words_of(graph)
    rooms, words = [room.label for room in graph.layer("room")], []
    for noun in [text] if vocabulary.find(text) else phrases(text, wordings)[::2]:
        try:
            label = described(noun, vocabulary, wordings, vocabulary).subject.label
        except InputError:
            refuse_words(noun)
            words.append(new_label(noun, vocabulary, Vocabulary(()), rooms))
        else:
            is_suspected = _is_class(label) and any(map(Noun(label).describes, graph.unnamed))
            if (indoor_name(label) or is_suspected) and not any(map(Noun(label).describes, graph.nodes)):
                words.append(label)
    return list(dict.fromkeys(words))


def _is_class(word: str) -> bool:
    return coco_kind_of(word).size_m is not None


def _alike(graph: SceneGraph, word: str, compare: Compare) -> dict[int, float]:
    """The chance of each node that looks like the word, by id."""
    nodes, least = [*graph.objects, *graph.unnamed], _FITS
    if _is_class(word):
        nodes, least = list(filter(Noun(word).describes, graph.unnamed)), _FITS_A_CLASS
    nodes = [node for node in nodes if node.id in graph.word_vectors]
    log_odds = (
        compare(word, np.array([graph.word_vectors[node.id] for node in nodes])) if nodes else np.empty(0)
    )
    kept: dict[int, Node] = {}
    for index in np.argsort(-log_odds)[: np.count_nonzero(log_odds > least)].tolist():
        node = nodes[index]
        gaps_m = (gap_to_box_m(node.position, other.position, other.size) for other in kept.values())
        if kind_of(word).could_measure(max(node.size)) and min(gaps_m, default=np.inf) > _SAME_THING_M:
            kept[index] = node
    return {node.id: round(float(1 / (1 + np.exp(-log_odds[i]))), 3) for i, node in kept.items()}


def _rooms_at(node: Node, graph: SceneGraph) -> list[Node]:
    import shapely  # most queries do without it

    rooms = (room for room in graph.layer("room") if len(room.outline) > 2)
    return [
        room for room in rooms if shapely.intersects_xy(shapely.Polygon(room.outline), *node.position[:2])
    ]
