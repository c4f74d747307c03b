from dataclasses import replace

import pytest
from graph.layered_home import photo

from sgg_ros.errors import InputError
from sgg_ros.graph.language.retrieval import Fit, Retrieval
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("text", "triplet", "held"),
    [
        ("person on bike", (0, "on", 1), 1),
        ("a man is on top of a bicycle", (0, "ride", 1), 1),
        ("person on bike", (0, "sit on", 1), 1),
        ("woman rides bike", (0, "ride", 1), 1),
        ("bike beneath person", (0, "on", 1), 1),
        ("bike behind person", (0, "in front of", 1), 1),
        ("bike near person", (0, "next to", 1), 1),
        ("bike near person", (0, "ride", 1), 1),
        ("person above bike", (0, "on", 1), 1),
        ("bike standing by person", (0, "next to", 1), 1),
        ("bike on person", (0, "on", 1), 0),
        ("person riding bike", (0, "next to", 1), 0),
        ("person behind bike", (0, "in front of", 1), 0),
    ],
)
def test_retrieval_knows_synonyms_inverses_and_wider_predicates(text, triplet, held):
    wanted = Retrieval(text, Vocabulary().labels, ["ride", "sit on", "in the front of"], load_ontology())
    assert wanted.fit(photo(["person", "bicycle"], triplet)) == Fit(held, 0.5 if held else 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("large cup", "a photo does not show how large"),
        ("person eating pizza", "the relation model has no predicate 'eat'"),
        ("cup riding a bike", "the ontology rules out 'ride'"),
        ("cup not on table", "'not' cannot be answered"),
    ],
)
def test_retrieval_refuses_what_no_photo_could_show(text, cause):
    with pytest.raises(InputError, match=cause):
        Retrieval(text, Vocabulary().labels, ["ride", "on"], load_ontology())


def test_each_noun_needs_an_object_of_its_own_and_the_best_are_chosen():
    wanted = Retrieval("person next to person on bench", Vocabulary().labels, [], load_ontology())
    graph = photo(["person", "bench", "person", "person"], (2, "next to", 3), (3, "on", 1))
    assert wanted.fit(graph) == Fit(2, 0.25)
    assert wanted.fit(replace(graph, nodes=graph.nodes[:2], relations=())) is None
