import pytest

from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import Vocabulary, common_name, kind_of


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Bananas", "banana"),
        ("a mug", "cup"),
        ("the TV remote", "remote"),
        ("teddy_bear", "teddy bear"),
        ("wine glasses", "wine glass"),
        ("knives", "knife"),
        ("teddies", "teddy bear"),
        ("bus", "bus"),
    ],
)
def test_what_users_type_maps_onto_a_label(text, label):
    assert Vocabulary().resolve(text) == label


def test_a_slip_names_the_nearest_labels():
    with pytest.raises(InputError, match=r"nearest known labels are banana, "):
        Vocabulary().resolve("bananna")


def test_another_detectors_labels_keep_their_spelling_and_gain_synonyms():
    vocabulary = Vocabulary(["Sofa", "hex_nut", "mug", "cup"])
    found = [vocabulary.resolve(text) for text in ("couch", "hex nuts", "mug", "cup")]
    assert found == ["Sofa", "hex_nut", "mug", "cup"]
    assert kind_of("Sofa").is_furniture
    assert kind_of("hex_nut").size_m is None


@pytest.mark.parametrize(
    ("published", "label"),
    [
        ("diningtable", "dining table"),
        ("tvmonitor", "tv"),
        ("pottedplant", "potted plant"),
        ("sofa", "couch"),
        ("motorbike", "motorcycle"),
        ("aeroplane", "airplane"),
        ("TeddyBear", "teddy bear"),
        ("Moniter/TV", "tv"),
        ("Dinning Table", "dining table"),
    ],
)
def test_the_labels_of_published_detectors_are_known(published, label):
    assert (common_name(published), kind_of(published)) == (label, kind_of(label))
    assert Vocabulary([published, "cup"]).resolve(f"the {label}") == published
