"""Tiny open-vocabulary detectors with random weights: they must say what transformers says they do."""

import numpy as np
import pytest
import torch
from prompted_models import saved_grounding_dino, saved_owl

from sgg_ros.files import DATA
from sgg_ros.perception import Perception
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.sensing.images import read_photo

PHOTO = read_photo(DATA / "calibration/check_0.jpg")


def raw(scores):
    """Undoes the documented rescaling, for the default prompt_score."""
    odds = np.sqrt(scores / (1 - scores)) / 3
    return odds / (1 + odds)


def prompted(folder, *labels, **settings):
    perception = Perception(PerceptionSettings(model=str(folder), device="cpu", **settings))
    perception.prompt(labels)
    return perception


def test_owl_gives_the_boxes_and_scores_of_its_own_post_processing(tmp_path):
    model, processor = saved_owl(tmp_path)
    perception = prompted(tmp_path, "red stapler", "cup")
    assert perception.labels[:3] == ("red stapler", "cup", "person")
    queries = [f"a photo of a {label}" for label in perception.labels]
    with torch.no_grad():
        output = model(**processor(text=queries, images=PHOTO.color, truncation=True, return_tensors="pt"))
    (expected,) = processor.post_process_grounded_object_detection(output, 0, [(480, 640)])
    (found,) = perception.detector.detect([PHOTO.color], perception.labels)
    assert found[:, :4] * (640, 480, 640, 480) == pytest.approx(expected["boxes"].numpy(), abs=0.01)
    assert raw(found[:, 4:]) == pytest.approx(output.logits[0].sigmoid().numpy(), abs=1e-3)


def test_grounding_dino_scores_a_label_by_its_own_tokens(tmp_path):
    model, processor = saved_grounding_dino(tmp_path)
    perception = prompted(tmp_path, "red stapler", "keys")
    with torch.no_grad():
        output = model(**processor(text=list(perception.labels), images=PHOTO.color, return_tensors="pt"))
    (expected,) = processor.post_process_grounded_object_detection(output, threshold=0)
    (found,) = perception.detector.detect([PHOTO.color], perception.labels)
    tokens = output.logits[0].sigmoid().numpy()  # [CLS] red stapler . keys . person
    assert found[:, :4] == pytest.approx(expected["boxes"].numpy(), abs=1e-4)
    assert raw(found[:, 4]) == pytest.approx(tokens[:, 1:3].max(axis=1), abs=1e-3)
    assert raw(found[:, 5:7]) == pytest.approx(tokens[:, [4, 6]], abs=1e-3)

    perception.prompt([" ".join(["red"] * 45) + " keys" * n for n in range(3)])
    (found,) = perception.detector.detect([PHOTO.color], perception.labels)
    assert (found[:, 4:7] > 0).all()
    assert (found[:, -1] == 0).all()  # the caption is full


def test_a_new_prompt_is_heard_though_the_image_stays_the_same(tmp_path):
    saved_owl(tmp_path)
    perception = prompted(tmp_path, prompt_score=0.01)

    def labels():
        return {label for thing in perception.perceive(PHOTO).objects for label in thing.scores}

    assert "stapler" not in labels()
    perception.prompt(["stapler"])
    assert "stapler" in labels()
    perception.prompt([])
    assert "stapler" not in labels()
