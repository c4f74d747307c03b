"""Any word, with the real OWL-ViT and SigLIP, in a rendered room with two mugs and a teapot."""

import math

import numpy as np
import pytest
import torch
from own_things import TEAPOT, saved_room
from transformers import AutoProcessor, OwlViTForObjectDetection

from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import Vocabulary, kind_of
from sgg_ros.perception import Perception
from sgg_ros.perception.detector_choice import Detectors, words_in
from sgg_ros.perception.open_vocabulary.image_text import ImageTextModel
from sgg_ros.perception.open_vocabulary.phrases import competitors, phrase_for, rivals
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.search import Target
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


def test_a_word_is_found_beside_the_quick_labels_for_as_long_as_it_is_asked(perception, room):
    perception.prompt(["teapot", "wallet", "mug"])
    assert perception.labels[80:] == ("teapot", "wallet")
    assert labels_at_the_teapot(perception, room) == ["teapot"]
    found = [thing.label for thing in perception.perceive(room.frame()).objects]
    assert (found.count("cup"), found.count("teapot"), found.count("wallet")) == (2, 1, 0)
    perception.prompt([])
    assert "teapot" not in labels_at_the_teapot(perception, room)


@pytest.mark.parametrize("color", [np.zeros((480, 640, 3)), np.full((1, 1, 3), 255), np.zeros((3, 900, 3))])
def test_an_image_of_nothing_shows_no_word(perception, color):
    perception.prompt(["keys"])
    (output,) = perception._detect([color.astype(np.uint8)])
    assert (output.shape[1], output[:, -1].max(initial=0) < 0.5) == (85, True)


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
    labels = Detectors(PerceptionSettings(labels=["countertop", "mug"])).labels
    assert labels[80:] == ("countertop",)
    (cup,) = Target.parse("cup on the counter", labels, any_words=True).things
    assert [(predicate, noun.label) for predicate, noun in cup.description.clauses] == [("on", "countertop")]


def test_a_model_of_another_kind_is_refused():
    with pytest.raises(InputError, match="'detr', not 'owlvit'"):
        Perception(PerceptionSettings(word_detector="facebook/detr-resnet-50"), only=["keys"])


def test_with_the_open_vocabulary_off_a_new_word_is_refused():
    with pytest.raises(InputError, match="unknown label 'keys'"):
        Perception(PerceptionSettings(open_vocabulary=False, labels="cup, keys"))


@pytest.mark.parametrize(
    ("label", "phrase"),
    [
        ("Tap", "faucet"),
        ("pottedplant", "potted plant"),
        ("tin_cans", "tin can"),
        ("desk", "desk"),
        ("Ukulele", "ukulele"),
    ],
)
def test_the_models_are_asked_in_words_that_they_know(label, phrase):
    assert phrase_for(label) == phrase


def test_a_word_does_not_compete_with_its_synonyms_but_with_what_it_refines():
    likeness = np.zeros((3, len(rivals())))
    likeness[1, rivals().index("shoes")] = likeness[2, rivals().index("stapler")] = 0.99
    spared = [
        np.compress(~row, rivals()).tolist()
        for row in competitors(["desk", "sneakers", "red stapler"], likeness)
    ]
    assert spared == [["dining table"], ["shoes"], []]


def test_an_indoor_word_has_a_size_and_its_synonyms():
    assert (kind_of("Spectacles").size_m, kind_of("ukulele").size_m) == (0.14, None)
    assert Vocabulary(["glasses"]).find("my spectacles") == "glasses"


def test_a_list_of_words_is_read_as_typed():
    assert words_in(" keys,, Tin  can;KEYS\uff0cwallet, ", "") == ("keys", "Tin can", "wallet")
    for text, cause in (" , ", "at least one"), (",".join(map(str, range(201))), "at most 200"):
        with pytest.raises(InputError, match=cause):
            words_in(text, "--labels")
