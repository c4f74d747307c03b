import pytest
from graph.layered_home import HOME, photo

from sgg_ros.errors import InputError
from sgg_ros.graph.language.questions import Question
from sgg_ros.graph.query import query


def asked(text, graph=HOME):
    question = Question.of(text, graph)
    nodes = query(graph, question.about)
    return question.answer(nodes, graph), sorted(node.id for node in nodes)


@pytest.mark.parametrize(
    ("text", "answer", "ids"),
    [
        (
            "Where's the gray mug?",
            "The grey cup is on the dining table in the kitchen, at (2.50, 2.20, 0.80) m.",
            [6],
        ),
        (
            "where is the cup that is on the sofa",
            "A red cup is on the couch in the living room, at (6.00, 3.00, 0.50) m.",
            [7],
        ),
        ("where is the kitchen", "The kitchen is at (2.00, 2.00, 1.25) m.", [1]),
        ("where are the bananas", "Nothing in the graph matches.", []),
        ("How many cups are there?", "There are 3.", [5, 6, 7]),
        ("how many red cups are there in the kitchen", "There is 1.", [5]),
        ("how many cups are in the building", "There are 3.", [5, 6, 7]),
        ("how many things are on top of the table", "There are 2.", [5, 6]),
        ("how many rooms do we have", "There are 2.", [1, 2]),
        ("how many bananas", "There are none in the graph.", []),
        ("What is on the table in the kitchen?", "2 cups.", [5, 6]),
        ("what's below the desk", "An orange.", [9]),
        ("what is in the living room", "A couch and a cup.", [7, 8]),
        ("cup on couch", "", [7]),
        ("banana on couch", "", []),
        (
            "orange on the couch",
            "Nothing in the graph matches. "
            "There is an orange at (2.00, 1.80, 0.04) m, but it is not on a couch.",
            [],
        ),
        ("what is on the bed", "Nothing in the graph matches. No bed was seen.", []),
        ("what is near the table", "2 cups and an orange.", [5, 6, 9]),
    ],
)
def test_a_question_gets_its_answer_and_its_nodes(text, answer, ids):
    assert asked(text) == (answer, ids)


def test_a_question_reads_relations_as_people_do():
    sitting = photo(["person", "couch", "cup"], (0, "sit on", 1), (0, "next to", 1), (2, "left of", 0))
    assert asked("how many people are on the couch", sitting) == ("There is 1.", [0])
    assert asked("where is the person", sitting)[0].startswith("The person is on the couch")
    assert asked("what is right of the cup", sitting)[1] == [0]
    assert asked("how many black things", sitting)[0] == "There are 3."
    laid = photo(["cup", "surface", "dining table"], (0, "on", 1), (1, "part of", 2))
    assert asked("how many cups are on the table", laid)[1] == [0]
    assert asked("where is the table", laid)[0].startswith("The dining table is at")


def test_a_label_is_never_taken_for_a_question():
    assert asked("where is wally", photo(["Where is Wally"])) == ("", [0])


def test_a_long_answer_is_cut_short_and_its_nodes_are_not():
    answer, ids = asked("where are the cups", photo(["cup"] * 13))
    assert (answer.count(" is at "), answer.endswith(" And 3 more."), len(ids)) == (10, True, 13)


def test_a_question_about_an_unknown_thing_names_the_nearest():
    with pytest.raises(InputError, match="dining table"):
        asked("what is on the tabel")
