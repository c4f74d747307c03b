"""How well a photo's graph fits a description such as "person on bike"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sgg_ros.graph.grammar import forms_of
from sgg_ros.graph.ontology import Ontology
from sgg_ros.graph.query import described, without_copulas
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import Vocabulary, plain


@dataclass(frozen=True, order=True)
class Fit:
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
        vocabulary = Vocabulary([*labels, "object"])
        text = text if vocabulary.find(text) else without_copulas(text, self._wordings)
        self.description = described(text, vocabulary, self._wordings, vocabulary)

    def fit(self, graph: SceneGraph) -> Fit | None:
        """Of the objects that fit best, or None if one of the nouns is not there."""
        scores: dict[tuple[int, str, int], float] = {}
        for edge in sorted(graph.relations, key=lambda edge: edge.score):
            names, inverses = self._ontology.readings(edge.predicate)
            scores |= {(edge.subject, name, edge.object): edge.score for name in names}
            scores |= {(edge.object, name, edge.subject): edge.score for name in inverses}
        fits: list[Fit] = []
        for first in filter(self.description.subject.describes, graph.nodes):
            best = {first.id: Fit(0, first.confidence)}  # by the last noun's node
            for predicate, noun in self.description.clauses:
                before, best = best, {}
                for node in filter(noun.describes, graph.nodes):
                    for last, fit in before.items():
                        if node.id not in (first.id, last):
                            score = max(scores.get((one, predicate, node.id), 0) for one in (first.id, last))
                            longer = Fit(
                                fit.held + (score > 0), fit.strength * node.confidence * (score or 1)
                            )
                            best[node.id] = max(longer, best.get(node.id, longer))
            fits += best.values()
        return max(fits, default=None)
