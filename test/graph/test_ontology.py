import pytest

from sgg_ros.errors import InputError
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.vocabulary import Vocabulary, indoor_words


@pytest.fixture
def changed(tmp_path):
    def load(text):
        (tmp_path / "mine.yaml").write_text(text, "utf-8-sig", newline="\r\n")
        return load_ontology(str(tmp_path / "mine.yaml"))

    return load


def test_a_table_wears_no_cup():
    ontology = load_ontology()
    assert ontology.allows("Women", "wears", "hat")
    assert not ontology.allows("table", "wearing", "cup")
    assert not ontology.allows("person", "wear", "mug")
    assert ontology.allows("mannequin", "wear", "kimono")  # it knows neither


def test_every_label_that_is_detected_by_default_has_a_kind():
    labels = (*Vocabulary().labels, *indoor_words())
    assert [label for label in labels if load_ontology().allows(label, "talk", "cup")] == ["person"]
    assert load_ontology().allows("person", "wear", "eyeglasses")


def test_a_users_file_adds_kinds_and_replaces_other_entries(changed):
    ontology = changed("""
synonyms: {on: [resting on], near: [Close By], hold: [carry]}
inverses: {on: support, above: beneath it}
kinds: {clothing: [cup], robot: [TurtleBot]}
fits: {hold: {subjects: [robot]}}
""")
    meanings = map(ontology.meaning, ["resting on", "atop", "close by", "beside", "carrying"])
    assert list(meanings) == ["on", "atop", "near", "next to", "hold"]
    assert list(map(ontology.inverse, ["support", "above", "under"])) == ["on", "beneath it", None]
    assert ontology.allows("person", "wear", "cup")
    assert ontology.allows("person", "wear", "hat")
    assert ontology.allows("turtlebot", "holding", "cup")
    assert not ontology.allows("person", "hold", "cup")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fits: {wear: {objects: [clothes]}}", "no kind 'clothes'; did you mean 'clothing'"),
        ("fits: {wear: {subject: [person]}}", "did you mean 'subjects'"),
        ("synonyms: {wear: wearing}", "synonyms.wear: Input should be a valid list"),
    ],
)
def test_slips_are_named(changed, text, cause):
    with pytest.raises(InputError, match=f"mine.yaml: .*{cause}"):
        changed(text)
