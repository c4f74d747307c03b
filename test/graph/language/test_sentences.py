from graph.layered_home import HOME, photo

from sgg_ros.graph.language.sentences import Narrator


def test_each_room_is_told_and_then_the_rest():
    kitchen, living_room, rest = Narrator(HOME).everything()
    assert kitchen[1] == [
        "The kitchen has 2 cups, a dining table and an orange.",
        "It opens onto the living room.",
        "The red cup and the grey cup are on the dining table.",
        "The orange is under the dining table.",
    ]
    assert living_room[1][2:] == ["The cup is on the couch."]
    assert all(node.label in rest[1][0] for node in HOME.nodes[10:])


def test_verbs_are_conjugated_and_people_get_no_colour():
    graph = photo(["person", "person", "bench", "skis"], (0, "sit on", 2), (1, "sit on", 2), (1, "carry", 3))
    assert Narrator(graph).everything()[0][1] == [
        "The scene has 2 people, a bench and a pair of skis.",
        "2 people are sitting on the bench.",
        "A person is carrying the skis.",
    ]
