from dataclasses import replace

import pytest
from graph.layered_home import HOME
from small_flat import flat

from sgg_ros.errors import InputError
from sgg_ros.graph.appearance import PhotoSet
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.search.target import Target
from sgg_ros.search.target.region import confinement


@pytest.mark.parametrize(
    ("text", "things"),
    [
        ("Mugs", [("cup", "cup")]),
        ("a red mug on the table", [("red mug on the table", "cup")]),
        ("cup, a book and the teddy", [("cup", "cup"), ("book", "book"), ("teddy bear", "teddy bear")]),
        ("tv remote", [("remote", "remote")]),
        ("tv, remote", [("tv", "tv"), ("remote", "remote")]),
        ("cup & mug,", [("cup", "cup")]),
        ("orange", [("orange", "orange")]),
    ],
)
def test_text_is_split_into_things_with_the_detectors_labels(text, things):
    assert [(thing.text, thing.label) for thing in Target.parse(text).things] == things


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Bananas", "banana"),
        ("a mug", "cup"),
        ("the TV remote", "remote"),
        ("  Cell-Phone. ", "cell phone"),
        ("knives!", "knife"),
        ("\u201cred  mug\u201d", "red cup"),
        ("\ufeff'cup'\r\n", "cup"),
        ("cup\u00a0and\u00a0book", "cup, book"),
        ("cup\uff0cbook", "cup, book"),
        ("Where\u2019s my phone?", "cell phone"),
        ("Please find me a banana", "banana"),
        ("look for a cup, please", "cup"),
        ("the mug that\u2019s on the table", "cup on table"),
        ("Anna\u2019s Mug", "Anna's mug"),
        ("find Anna\u2019s mug", "Anna's mug"),
        ("cup" + " " * 197, "cup"),
    ],
)
def test_a_target_as_people_type_it_is_the_clean_one(typed, clean):
    def wanted(text):
        target = Target.parse(text, enrolled=[PhotoSet("Anna's mug", (b"photo",), "cup")])
        return [(thing.label, thing.description, thing.shown) for thing in target.things]

    assert wanted(typed) == wanted(clean)


def test_another_detectors_labels_are_kept_as_they_are():
    labels = ["cup", "mug", "salt and pepper", "tench, Tinca tinca"]
    assert [t.label for t in Target.parse("red mug, salt and pepper", labels).things] == labels[1:3]
    assert Target.parse("tench, tinca tinca", labels).text == labels[3]


@pytest.mark.parametrize(
    ("text", "within", "cause"),
    [
        ("", "", "names nothing"),
        (" ... ", "", "names nothing"),
        ("cup" + " " * 198, "", "longer than 200 characters"),
        ("cup", "k" * 201, "longer than 200 characters"),
        ("cup", "0,0 9,0 0,3 4,3", "in order"),
        pytest.param("cup", "0,0 4,0 4,3 " * 167, "at most 500 corners", id="many corners"),
        ("cup and bok", "", "unknown label 'bok'; the nearest known labels are book"),
        ("cup on a tabel", "", "unknown label 'tabel'"),
        ("kitchen", "", "unknown label 'kitchen'"),
        ("cup left of the tv", "", "depends on where one stands"),
        ("cup," * 11, "", "at most 10 things"),
        ("cup", "attic", "unknown room 'attic'; the known ones are bathroom, bedroom, dining room, hall"),
        ("cup", "0,0 4,4", "three or more corners"),
        ("cup", "0,0 1,1 2,2", "around some area"),
        ("cup", "0,0 4,0 4", "is not a polygon"),
        ("cup", "0,0 4,0 4,nan", "must be numbers"),
        ("cup", "0,0 4,0 4,1e300", "must be numbers"),
    ],
)
def test_bad_targets_are_refused(text, within, cause):
    with pytest.raises(InputError, match=cause):
        Target.parse(text, None, None, *confinement(within))


@pytest.mark.parametrize(
    ("text", "things"),
    [
        ("Orange and white bowl", ["orange white bowl"]),
        ("find an orange-and-white bowl", ["orange white bowl"]),
        ("orange/white bowl", ["orange white bowl"]),
        ("orange & white bowl", ["orange white bowl"]),
        ("white or orange bowl", ["orange white bowl"]),
        ("red, orange, and white bowl", ["orange red white bowl"]),
        ("black and white cat and a big, red ball", ["black white cat", "large red sports ball"]),
        ("banana, orange and white bowl", ["banana", "orange white bowl"]),
        ("cup next to the orange and white bowl", ["cup"]),
        ("orange bowl", ["orange bowl"]),
        ("orange and banana", ["orange", "banana"]),
        ("an orange and a white bowl", ["orange", "white bowl"]),
        ("oranges and white bowl", ["orange", "white bowl"]),
        ("orange; white bowl", ["orange", "white bowl"]),
        ("orange and large bowl", ["orange", "large bowl"]),
        ("white bowl and orange on the table", ["white bowl", "orange"]),
    ],
)
def test_joined_colours_describe_one_thing(text, things):
    nouns = [thing.description.subject for thing in Target.parse(text).things]
    assert [" ".join([*sorted(noun.adjectives), noun.label]) for noun in nouns] == things


@pytest.mark.parametrize("any_words", [False, True])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cup behind the laptop", "depends on where one stands"),
        ("cup to the right of the laptop", "depends on where one stands"),
        ("stapler behind the shelf", "stapler|shelf"),
        ("cup that is not on the table", "'not' cannot be answered"),
        ("cup between the laptop and the bowl", "'between' is not measured"),
        ("cup near the kitchen", "say 'in the kitchen'"),
        ("dog eating a banana", "no relation 'eat'"),
    ],
)
def test_a_target_that_could_never_match_is_refused(text, cause, any_words):
    with pytest.raises(InputError, match=cause):
        Target.parse(text, any_words=any_words)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("where are my keys?", ["keys"]),
        ("wallet on the table and a mug", ["wallet", "cup"]),
        ("coaster, cap and tablet", ["coaster", "cap", "tablet"]),
        ("box of tissues, three hole punch", ["box of tissues", "three hole punch"]),
        ("small red wallet and green beans", ["wallet", "green beans"]),
        ("keys and the key", ["keys"]),
    ],
)
def test_any_word_can_be_a_target(text, labels):
    assert Target.parse(text, any_words=True).prompts == labels


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bananna", "nearest known labels are banana"),
        ("botle", "nearest known labels are bottle"),
        ("keys and lpatop", "nearest known labels are laptop"),
        ("red labtop", "nearest known labels are laptop"),
        ("walet", "nearest known labels are wallet"),
        ("cup on a tabel", "unknown label 'tabel'"),
        ("keys on the counter", "say 'a surface'.*perception.labels"),
        ("cup without a handle", "cannot be answered"),
        ("not a cup", "cannot be answered"),
        ("nearest cup", "is not measured"),
        ("cup or bowl", "joins only colours"),
        *((text, "no one kind") for text in ("2 cups", "bring me a cup", "cup that is red", "cup on", "the")),
        *((text, "no one kind") for text in ("kitchen", "red", "two cups", "anything")),
        ("something to fly with", "no known need; .*something to drink"),
    ],
)
def test_a_slip_is_not_taken_for_a_new_word(text, cause):
    with pytest.raises(InputError, match=cause):
        Target.parse(text, any_words=True)


def test_a_new_word_takes_the_spelling_of_the_remembered_graph():
    graph = SceneGraph("map", (replace(HOME.objects[0], label="Glasses"),))
    assert Target.parse("my spectacles", graph=graph, any_words=True).prompts == ["Glasses"]


def test_a_thing_in_a_photo_may_have_any_name():
    assert Target.parse("jack in the box", photos=[b"1"], any_words=True).prompts == ["jack in the box"]


def test_a_landmark_must_be_one_that_can_come_into_the_graph():
    with pytest.raises(InputError, match="the detector has no label 'dining table'"):
        Target.parse("cup on the table", ["cup"])
    assert Target.parse("cup on the table", ["cup"], HOME).text == "cup on the table"
    with pytest.raises(InputError, match="no room of this map is named 'lab'"):
        Target.parse("cup in the lab", room_names=["lab"]).check_on(flat().map, False, HOME)
