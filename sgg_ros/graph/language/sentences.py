"""Sentences that describe a graph."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sgg_ros.graph.informative_relations import informative
from sgg_ros.graph.language.grammar import counted, listed, metres, sentence, verb_phrase
from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.spatial import SpatialRelations
from sgg_ros.graph.vocabulary import common_name

_PLACINGS = "on", "in", "under", "next to", "above"  # the most telling first


class _Names:
    """What to call each of some nodes: its label, and its colour if another has that label too."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        nodes = list({node.id: node for node in nodes}.values())
        self._labels = Counter(node.label for node in nodes)
        self._nouns = Counter(map(self._noun, nodes))

    def of(self, nodes: Sequence[Node]) -> str:
        """Such as "the red cup and 2 books"."""
        counts = Counter(map(self._noun, nodes))
        return listed([f"the {n}" if self._nouns[n] == 1 else counted(n, counts[n]) for n in counts])

    def of_room(self, room: Node) -> str:
        if self._labels[room.label] > 1 or room.label == "room":
            return f"{room.label} {room.id}"
        return room.label if room.label[:1].isupper() else f"the {room.label}"

    def _noun(self, node: Node) -> str:
        is_plain = self._labels[node.label] == 1 or common_name(node.label) == "person"
        return node.label if is_plain else f"{node.attributes.get('color', '')} {node.label}".lstrip()


class Narrator:
    """Tells what is in each room of a graph, and where each node is."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph, self._related = graph, SpatialRelations(graph).stored
        self._nodes, self._names = {node.id: node for node in graph.nodes}, _Names(graph.nodes)
        self._order = {node.id: index for index, node in enumerate(graph.nodes)}
        # Indexed once, so that a room takes time only for what is in it.
        self._things_in = defaultdict[int, list[Node]](list)
        for thing in graph.objects:
            for place in self._related("in")[thing.id]:
                self._things_in[place].append(thing)
        self._doors = defaultdict[int, set[int]](set)
        for room in graph.layer("room"):
            for other in self._around(room, "door to", "room"):
                self._doors[room.id].add(other.id)
                self._doors[other.id].add(room.id)
        self._ranked_from = defaultdict[int, list[tuple[int, Relation]]](list)
        for rank, relation in enumerate(sorted(graph.relations, key=lambda relation: -relation.score)):
            self._ranked_from[relation.subject].append((rank, relation))
        # Two of a kind are enough to make it "a surface" and not "the surface".
        alike = defaultdict[tuple[str, str | None], list[Node]](list)
        for surface in graph.layer("surface"):
            alike[surface.label, surface.attributes.get("color")].append(surface)
        self._surfaces = [surface for surfaces in alike.values() for surface in surfaces[:2]]

    def everything(self) -> list[tuple[str, list[str]]]:
        """Each room's name and sentences, and then those of what is in no room."""
        rooms = [self.room(room) for room in self._graph.layer("room")]
        rest = [thing for thing in self._graph.objects if not self._around(thing, "in", "room")]
        place = "the rest of the map" if rooms else "the scene"
        return [*rooms, (place, self._contents(place, rest))] if rest or not rooms else rooms

    def room(self, room: Node) -> tuple[str, list[str]]:
        name = self._names.of_room(room)
        others = sorted(self._doors[room.id], key=self._order.__getitem__)
        doors = [self._names.of_room(self._nodes[other]) for other in others]
        first, *rest = self._contents(name, self._things_in[room.id])
        return name, [first, *([sentence(f"it opens onto {listed(doors)}")] if doors else []), *rest]

    def whereabouts(self, node: Node) -> str:
        supports = (
            f" {predicate} {self._names.of([other])}"
            for predicate in _PLACINGS
            for layer in ("object", "surface")
            for other in self._around(node, predicate, layer)
            if not self._bears(node, other)
        )
        rooms = (f" in {self._names.of_room(room)}" for room in self._around(node, "in", "room"))
        place = next(supports, "") + next(rooms, "")
        name = self._names.of_room(node) if node.layer == "room" else self._names.of([node])
        return sentence(f"{name} is{place and place + ','} at {metres(node.position)}")

    def _contents(self, place: str, things: Sequence[Node]) -> list[str]:
        if not things:
            return [sentence(f"nothing was seen in {place}")]
        groups = defaultdict[tuple[str, int], dict[int, Node]](dict)
        ranked = sorted(each for thing in things for each in self._ranked_from[thing.id])
        for relation in informative(relation for _, relation in ranked if self._is_worth_saying(relation)):
            groups[relation.predicate, relation.object][relation.subject] = self._nodes[relation.subject]
        others = [self._nodes[other] for _, other in groups]
        names = _Names([*things, *others, *self._surfaces])
        return [sentence(f"{place} has {inventory(things)}")] + [
            sentence(
                f"{names.of(list(subjects.values()))} {verb_phrase(predicate, len(subjects) > 1)} "
                + names.of([self._nodes[other]])
            )
            for (predicate, other), subjects in groups.items()
        ]

    def _is_worth_saying(self, relation: Relation) -> bool:
        """It need not be said that a table's top is a surface too, or that a book is next to a book."""
        subject, other = self._nodes[relation.subject], self._nodes[relation.object]
        if relation.predicate == "next to" and subject.label == other.label:
            return False
        layer = other.layer
        return layer == "object" or (
            layer == "surface" and not self._around(subject, relation.predicate, "object")
        )

    def _bears(self, node: Node, other: Node) -> bool:
        """Whether `other` lies on the node or hangs over it, and so does not help to say where it is."""
        is_smaller = math.prod(other.size) < math.prod(node.size)
        is_above = is_smaller and node.id in self._related("above")[other.id]
        return is_above or node.id in self._related("on")[other.id]

    def _around(self, node: Node, predicate: str, layer: str) -> list[Node]:
        others = (self._nodes[other] for other in sorted(self._related(predicate)[node.id]))
        return [other for other in others if other.layer == layer]


def inventory(nodes: Iterable[Node]) -> str:
    """The nodes counted by label, such as "2 cups and a book"."""
    return listed([counted(*each) for each in Counter(node.label for node in nodes).most_common()])
