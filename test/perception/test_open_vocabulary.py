"""Any word, with the real OWL-ViT and SigLIP, in a rendered room with two mugs and a teapot."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from own_things import TEAPOT, saved_room
from transformers import AutoProcessor, OwlViTForObjectDetection

from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import Vocabulary, kind_of
from sgg_ros.perception import Perception
from sgg_ros.perception.detections import iou
from sgg_ros.perception.detector_choice import Detectors, words_in
from sgg_ros.perception.open_vocabulary.image_text import ImageTextModel
from sgg_ros.perception.open_vocabulary.phrases import competitors, phrases_for, rivals
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.search import Target
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.poses import Pose2D, transform
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    sim = Simulator(load_world(saved_room(tmp_path_factory.mktemp("room"))), RobotProfile())
    sim.pose = Pose2D(2, 1.1, math.pi / 2)
    return sim


@pytest.fixture(scope="module")
def perception():
    return Perception()


def labels_at_the_teapot(perception, sim):
    things = [thing for thing in perception.perceive(sim.frame()).objects if thing.has_depth]
    places_m = [transform(sim.map_from_camera, thing.points_m).mean(axis=0)[:2] for thing in things]
    return [
        t.label
        for t, xy_m in zip(things, places_m, strict=True)
        if math.dist(xy_m, TEAPOT["position_m"]) < 0.12
    ]


def test_a_survey_names_what_the_quick_detector_has_no_class_for(perception, room):
    perception.forget()
    graph = perception.perceive(room.frame())
    found = [thing.label for thing in graph.objects]
    assert (found.count("cup"), found.count("teapot"), graph.is_surveyed) == (2, 1, True)
    assert {(thing.check, len(thing.word_vector)) for thing in graph.objects} == {("done", 768)}
    assert [thing.id for thing in graph.objects + graph.unnamed] == list(
        range(len(found) + len(graph.unnamed))
    )
    assert (graph.looked_for["cup"], graph.looked_for["keys"]) == (27, 62)
    assert sum(graph.room_kinds.values()) == pytest.approx(1)


def test_the_slow_path_runs_on_new_views_and_shows_each_thing_to_siglip_once(perception, room, monkeypatch):
    verifier, crops = perception.detectors.open_vocabulary.verifier, []
    of_boxes = verifier.of_boxes
    monkeypatch.setattr(
        verifier, "of_boxes", lambda color, boxes: crops.extend(boxes) or of_boxes(color, boxes)
    )
    frame, pose = room.frame(), room.map_from_camera
    perception.forget()
    first, at_first = perception.perceive(frame, pose), len(crops)
    again = perception.perceive(replace(frame, stamp_s=1), pose)
    assert (first.is_surveyed, again.is_surveyed, len(crops)) == (True, False, at_first)
    assert {thing.check for thing in again.objects} == {"due"}
    assert "keys" not in again.looked_for
    later = perception.perceive(replace(frame, stamp_s=6), pose)
    assert [thing.label for thing in later.objects] == [thing.label for thing in first.objects]
    assert len(crops) - at_first < at_first / 2


def test_a_search_waits_for_the_slow_path_only_if_that_may_find_its_target(perception, room):
    for target, is_provisional in ("mug", True), ("banana", False), ("ukulele", True), (None, False):
        perception.prompt([target] if target else [])
        (glance,) = perception.glance([room.frame()])
        assert glance.graph.is_provisional == is_provisional, target


def test_without_surveys_a_word_is_found_for_as_long_as_it_is_asked(room):
    perception = Perception(PerceptionSettings(survey="never"))
    assert "open_vocabulary" not in vars(perception.detectors)
    perception.prompt(["teapot", "wallet", "mug"])
    assert perception.labels[80:] == ("teapot", "wallet")
    assert labels_at_the_teapot(perception, room) == ["teapot"]
    assert [thing.check for thing in perception.perceive(room.frame()).objects if thing.label == "cup"] == [
        "none"
    ] * 2
    perception.prompt([])
    assert "teapot" not in labels_at_the_teapot(perception, room)


@pytest.mark.parametrize("shape", [(480, 640, 3), (1, 1, 3), (3, 900, 3)])
def test_an_image_of_nothing_shows_no_word(perception, shape):
    perception.prompt(["keys"])
    camera = Camera.from_fov(shape[1], shape[0], 1)
    frame = Frame(0, "eye", camera, np.zeros(shape, np.uint8), np.full(shape[:2], np.nan, np.float32))
    graph = perception.perceive(frame, np.eye(4))
    perception.prompt([])
    assert graph.is_surveyed
    assert "keys" not in [thing.label for thing in graph.objects]


def test_the_microwaves_panel_is_no_bottle_and_the_bottle_is_one(perception):
    """At 640 pixels, the quick detector calls both a bottle."""
    sim = Simulator(load_world(None), RobotProfile(image_width=640, image_height=480))
    perception.prompt(["bottle"])
    found = []
    for sim.pose, box in (
        (Pose2D(7.479, 3.217, -1.309), (142, 127, 152, 157)),
        (Pose2D(7.767, 2.155, 0.267), (237, 133, 257, 202)),
    ):
        perception.forget()
        things = perception.perceive(sim.frame()).objects
        found.append(any(t.label == "bottle" and iou(np.array(t.box), np.array(box)) > 0.3 for t in things))
    perception.prompt([])
    assert found == [False, True]


def test_no_second_opinion_overrules_a_person(perception, room, monkeypatch):
    def sees_a_person(colors):
        output = np.zeros((1, 84), np.float32)
        output[0, :5] = 0.1, 0.05, 0.3, 0.4, 0.6
        return [output]

    monkeypatch.setattr(perception.detector, "detect", sees_a_person)
    perception.prompt([])
    perception.forget()
    graph = perception.perceive(room.frame())
    perception.prompt([])
    people = [
        (thing.check, thing.score) for thing in graph.objects + graph.unnamed if thing.label == "person"
    ]
    assert (graph.is_surveyed, people) == (True, [("none", pytest.approx(0.6))])


@pytest.mark.parametrize("text", ["- Shelf\r\n- my  Ukulele\r\n- mug\r\n- shelves", "\ufeff[shelf, ukulele]"])
def test_a_users_word_list_replaces_ours(tmp_path, text):
    (tmp_path / "words.yaml").write_text(text)
    assert Detectors(PerceptionSettings(word_list=str(tmp_path / "words.yaml"))).labels[80:] == (
        "shelf",
        "ukulele",
    )


@pytest.mark.parametrize("text", ["keys\nwallet", "keys, wallet", "", "labels: {keys: {}}"])
def test_a_word_list_in_another_form_is_refused_with_an_example(tmp_path, text):
    (tmp_path / "words.yaml").write_text(text)
    with pytest.raises(InputError, match='"- keys" on each line'):
        Detectors(PerceptionSettings(word_list=str(tmp_path / "words.yaml")))


def test_evidence_that_knows_nothing_of_the_quick_detector_does_not_check_it():
    (sample,) = Path(__file__).parents[1].rglob("word_evidence_v1.json")
    assert not Detectors(PerceptionSettings(word_evidence=str(sample))).surveys


def test_a_users_detector_is_not_checked_by_evidence_that_was_fitted_for_another():
    own = {"model": "own_detector:Red"}
    assert [Detectors(PerceptionSettings(**own, survey=each)).surveys for each in ("auto", "always")] == [
        False,
        True,
    ]


def test_the_towers_give_transformers_own_logits_and_boxes(room):
    settings, color = PerceptionSettings(optimize=False, device="cpu"), room.frame().color
    ours = ImageTextModel(settings.word_detector, "owlvit", settings)
    (patches,) = ours.of_images([color])
    processor = AutoProcessor.from_pretrained(ours._card.path)
    with torch.no_grad():
        stock = OwlViTForObjectDetection.from_pretrained(ours._card.path)
        theirs = stock(**processor(text=["a teapot"], images=color, return_tensors="pt"))
    word, best = np.frombuffer(ours._encoded(["a teapot"]), np.float32), int(theirs.logits.argmax())
    assert patches[best, 4:] @ word == pytest.approx(float(theirs.logits.max()), abs=0.1)
    assert (patches[best, :2] + patches[best, 2:4]) / 2 == pytest.approx(
        theirs.pred_boxes[0, best, :2], abs=0.005
    )


def test_the_words_of_the_settings_are_always_asked_and_can_be_landmarks():
    labels = Detectors(PerceptionSettings(labels=["ukulele", "mug"])).labels
    assert labels[-1] == "ukulele"
    (cup,) = Target.parse("cup on the counter", labels, any_words=True).things
    assert [(predicate, noun.label) for predicate, noun in cup.description.clauses] == [("on", "countertop")]


def test_a_model_of_another_kind_is_refused():
    with pytest.raises(InputError, match="'detr', not 'owlvit'"):
        Perception(PerceptionSettings(word_detector="facebook/detr-resnet-50"), only=["keys"])


def test_with_the_open_vocabulary_off_a_new_word_is_refused():
    with pytest.raises(InputError, match="unknown label 'keys'"):
        Perception(PerceptionSettings(open_vocabulary=False, labels="cup, keys"))


@pytest.mark.parametrize(
    ("label", "phrases"),
    [
        ("Tap", ["faucet"]),
        ("pottedplant", ["potted plant"]),
        ("tin_cans", ["tin can"]),
        ("desk", ["desk"]),
        ("diningtable", ["dining table", "desk"]),
        ("Mouse", ["computer mouse"]),
        ("Ukulele", ["ukulele"]),
    ],
)
def test_the_models_are_asked_in_words_that_they_know(label, phrases):
    assert phrases_for(label) == phrases


def test_a_word_does_not_compete_with_its_synonyms_but_with_what_it_refines():
    likeness = np.zeros((3, len(rivals())))
    likeness[1, rivals().index("shoes")] = likeness[2, rivals().index("stapler")] = 0.99
    spared = [
        np.compress(~row, rivals()).tolist()
        for row in competitors(["desk", "sneakers", "red stapler"], likeness)
    ]
    assert spared == [["dining table", "desk"], ["shoes"], []]


def test_an_indoor_word_has_a_size_and_its_synonyms():
    assert (kind_of("Spectacles").size_m, kind_of("ukulele").size_m) == (0.14, None)
    assert Vocabulary(["glasses"]).find("my spectacles") == "glasses"


def test_a_list_of_words_is_read_as_typed():
    assert words_in(" keys,, Tin  can;KEYS\uff0cwallet, ", "") == ("keys", "Tin can", "wallet")
    for text, cause in (" , ", "at least one"), (",".join(map(str, range(201))), "at most 200"):
        with pytest.raises(InputError, match=cause):
            words_in(text, "--labels")
