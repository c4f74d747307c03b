"""How well a photo's graph fits a description such as "person on bike"."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from sgg_ros.errors import InputError
from sgg_ros.graph.language.grammar import counted, forms_of
from sgg_ros.graph.language.matching import Description
from sgg_ros.graph.language.parser import (
    ANY_OBJECT,
    described,
    with_everyday_wordings,
    without_copulas,
    without_posture,
)
from sgg_ros.graph.language.refusals import check_adjectives
from sgg_ros.graph.ontology import Ontology
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.spatial import IN_A_PHOTO, photo_relations
from sgg_ros.graph.vocabulary import Vocabulary, plain

_BY_BOXES = 0.5  # the score of a relation that only the boxes show; even odds, since they have no depth


class Fit(NamedTuple):
    """How well a photo fits: the clauses that `held`, and the product of the scores involved."""

    held: int
    strength: float


class Retrieval:
    """Ranks photos' graphs by a description. `labels` and `predicates` are all that the graphs may hold."""

    def __init__(
        self, text: str, labels: Iterable[str], predicates: Sequence[str], ontology: Ontology
    ) -> None:
        self._ontology = ontology
        known = [*predicates, *filter(None, map(ontology.inverse, map(ontology.meaning, predicates)))]
        wordings = with_everyday_wordings(
            {form: ontology.meaning(name) for name in known for form in forms_of(plain(name))}
            | ontology.wordings
        )
        vocabulary = Vocabulary([*labels, "object"], ANY_OBJECT)
        text = text if vocabulary.find(text) else without_copulas(text, wordings)
        asked = described(text, vocabulary, wordings, vocabulary)
        if asked.subject.label != "person":
            clauses = tuple((without_posture(name), noun) for name, noun in asked.clauses)
            asked = Description(asked.subject, clauses)
        self.description = asked
        self._check(predicates)

    def _check(self, predicates: Sequence[str]) -> None:
        """Refuse what no photo's graph could hold."""
        subject, clauses = self.description.subject, self.description.clauses
        nouns = [subject, *(noun for _, noun in clauses)]
        readings = [name for each in predicates for names in self._ontology.readings(each) for name in names]
        for noun in nouns:
            check_adjectives(noun, in_photo=True)
        for (name, noun), before in zip(clauses, nouns, strict=False):
            if predicates and name not in (*readings, *IN_A_PHOTO):
                raise InputError(f"the relation model has no predicate {name!r}; say 'near'")
            if not any(self._ontology.allows(one.label, name, noun.label) for one in (subject, before)):
                pair = f"{counted(subject.label, 1)} and {counted(noun.label, 1)}"
                raise InputError(f"the ontology rules out {name!r} between {pair}; say 'near'")

    def fit(self, graph: SceneGraph) -> Fit | None:
        """The fit of the objects that fit best, or None if one of the nouns is not there."""
        scores = defaultdict[tuple[str, int], dict[int, float]](dict)  # by predicate, object and subject
        for edge in sorted(graph.relations, key=lambda edge: edge.score):
            names, inverses = self._ontology.readings(edge.predicate)
            for name in names:
                scores[name, edge.object][edge.subject] = edge.score
            for name in inverses:
                scores[name, edge.subject][edge.object] = edge.score
        for one, name, other in photo_relations(graph):
            scores[name, other].setdefault(one, _BY_BOXES)
        nodes_of = {noun: list(filter(noun.describes, graph.nodes)) for _, noun in self.description.clauses}
        fits: list[Fit] = []
        for first in filter(self.description.subject.describes, graph.nodes):
            best = {first.id: Fit(0, first.confidence)}  # by the last noun's node
            for predicate, noun in self.description.clauses:
                before, best = best, {}
                # Of those that a node is not related to, only the best other than itself can matter.
                leading = nlargest(2, before, key=before.__getitem__)
                for node in (node for node in nodes_of[noun] if node.id != first.id):
                    related = scores[predicate, node.id]
                    for last in {*leading, *(before.keys() & related)} - {node.id}:
                        score = max(related.get(first.id, 0), related.get(last, 0))
                        held, strength = before[last]
                        longer = Fit(held + (score > 0), strength * node.confidence * (score or 1))
                        best[node.id] = max(longer, best.get(node.id, longer))
            fits += best.values()
        return max(fits, default=None)
