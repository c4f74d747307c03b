"""How well a photo's graph fits a description such as "person on bike"."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from sgg_ros.graph.grammar import forms_of
from sgg_ros.graph.ontology import Ontology
from sgg_ros.graph.query import ANY_OBJECT, described, without_copulas
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import Vocabulary, plain


class Fit(NamedTuple):
    """`held` counts the clauses that hold. `strength` multiplies the scores of the objects and relations."""

    held: int
    strength: float


class Retrieval:
    """`labels` and `predicates` are all that the graphs may hold."""

    def __init__(
        self, text: str, labels: Iterable[str], predicates: Sequence[str], ontology: Ontology
    ) -> None:
        self._ontology = ontology
        known = [*predicates, *filter(None, map(ontology.inverse, map(ontology.meaning, predicates)))]
        self._wordings = {
            form: ontology.meaning(name) for name in known for form in forms_of(plain(name))
        } | ontology.wordings
        vocabulary = Vocabulary([*labels, "object"], ANY_OBJECT)
        text = text if vocabulary.find(text) else without_copulas(text, self._wordings)
        self.description = described(text, vocabulary, self._wordings, vocabulary)

    def fit(self, graph: SceneGraph) -> Fit | None:
        """Of the objects that fit best, or None if one of the nouns is not there."""
        scores = defaultdict[tuple[str, int], dict[int, float]](dict)  # by predicate, object and subject
        for edge in sorted(graph.relations, key=lambda edge: edge.score):
            names, inverses = self._ontology.readings(edge.predicate)
            for name in names:
                scores[name, edge.object][edge.subject] = edge.score
            for name in inverses:
                scores[name, edge.subject][edge.object] = edge.score
        clauses = [
            (name, list(filter(noun.describes, graph.nodes))) for name, noun in self.description.clauses
        ]
        fits: list[Fit] = []
        for first in filter(self.description.subject.describes, graph.nodes):
            best = {first.id: Fit(0, first.confidence)}  # by the last noun's node
            for predicate, nodes in clauses:
                before, best = best, {}
                # Of those that a node is not related to, only the best other than itself can matter.
                leading = nlargest(2, before, key=before.__getitem__)
                for node in (node for node in nodes if node.id != first.id):
                    related = scores[predicate, node.id]
                    for last in {*leading, *(before.keys() & related)} - {node.id}:
                        score, (held, strength) = (
                            max(related.get(first.id, 0), related.get(last, 0)),
                            before[last],
                        )
                        longer = Fit(held + (score > 0), strength * node.confidence * (score or 1))
                        best[node.id] = max(longer, best.get(node.id, longer))
            fits += best.values()
        return max(fits, default=None)
