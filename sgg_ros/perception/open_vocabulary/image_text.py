"""A model that compares images with words: OWL-ViT (Minderer et al. 2022) or SigLIP (Zhai et al. 2023)."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sgg_ros.arrays import Floats, Ints, Pixels
from sgg_ros.cache import cached
from sgg_ros.errors import InputError
from sgg_ros.files import cache_folder, read_json
from sgg_ros.perception.detectors import chosen_device
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.open_vocabulary.runtimes import Tower, on_openvino, on_torch
from sgg_ros.perception.settings import PerceptionSettings

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_RECIPE = 1  # raise it when a change to the networks outdates what is cached


@dataclass(frozen=True)
class _Inputs:
    """What a kind of model was trained on. A word's vector is the mean over its `prompts`."""

    side_px: int  # unless its config has another
    tokens: int
    padding_id: int
    prompts: tuple[str, ...]


_INPUTS = {
    "owlvit": _Inputs(768, 16, 0, ("a photo of a {}", "{}", "a {} in a room")),
    "siglip": _Inputs(224, 64, 1, ("a photo of a {}",)),
}


class ImageTextModel:
    """Turns images and words into vectors, whose dot product is the logit that they match.

    The vectors of words are kept on disk, so the text tower is loaded only for a word that is new.
    """

    def __init__(self, name: str, model_type: str, settings: PerceptionSettings) -> None:
        self._card = card = ModelCard.of(name)
        if card.model_type != model_type:
            raise InputError(f"{name}: its model_type is {card.model_type!r}, not {model_type!r}")
        self._inputs, self._encoding = _INPUTS[model_type], Lock()
        vision = read_json(card.path / "config.json").get("vision_config", {})
        self._side_px = vision.get("image_size", self._inputs.side_px)
        self._device, self._optimize = chosen_device(settings), settings.optimize
        self._folder = cache_folder(f"towers/{_digest(repr([_RECIPE, card.identity(), self._optimize]))}")

    @cached_property
    def image_tower(self) -> Tower:
        return self._tower(False, np.zeros((self._side_px, self._side_px, 3), np.uint8))

    def of_images(self, colors: Sequence[Pixels]) -> Floats:
        """Each image is stretched to a square, as in training."""
        size = self._side_px, self._side_px
        squares = [Image.fromarray(color).resize(size, Image.Resampling.BICUBIC) for color in colors]
        return self.image_tower(np.array(squares)) if squares else np.empty(0)

    def of_words(self, words: Sequence[str]) -> Floats:
        prompts = [[each.format(word) for each in self._inputs.prompts] for word in words]
        with self._encoding:
            stored = [
                cached(self._folder / _digest(repr(each)), partial(self._encoded, each)) for each in prompts
            ]
        return np.array([np.frombuffer(vector, np.float32) for vector in stored])

    def _encoded(self, prompts: Sequence[str]) -> bytes:
        """The last element multiplies the model's bias, so it stays 1."""
        direction = self._text_tower(np.array(list(map(self._ids, prompts))))[:, :-1].mean(axis=0)
        return np.append(direction / np.linalg.norm(direction), 1).astype(np.float32).tobytes()

    def _ids(self, text: str) -> Ints:
        return np.array(self._tokenizer.encode(text).ids)

    @cached_property
    def _text_tower(self) -> Tower:
        return self._tower(True, self._ids("cup"))

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        """transformers takes seconds to import, and its SigLIP tokenizer needs two more libraries."""
        from tokenizers import Tokenizer  # a robot's computer lacks it, and reads the settings

        file = self._card.path / "tokenizer.json"
        text = file.read_bytes() if file.exists() else cached(self._folder / "tokenizer", self._converted)
        tokenizer = Tokenizer.from_buffer(text)
        tokenizer.enable_truncation(self._inputs.tokens)
        tokenizer.enable_padding(length=self._inputs.tokens, pad_id=self._inputs.padding_id)
        return tokenizer

    def _converted(self) -> bytes:
        from transformers import AutoTokenizer

        from sgg_ros.perception.detectors.networks import from_folder

        return str(from_folder(AutoTokenizer, self._card).backend_tokenizer.to_str()).encode()

    def _tower(self, reads_text: bool, example: NDArray[Any]) -> Tower:
        if self._device == "cpu" and self._optimize:
            return on_openvino(self._card, reads_text, example, self._folder)
        return on_torch(self._card, reads_text, self._device, self._optimize)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:24]
