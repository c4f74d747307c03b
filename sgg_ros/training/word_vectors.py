"""Small static vectors for labels and common nouns, from a sentence encoder."""

from collections.abc import Iterable

import numpy as np

from sgg_ros.arrays import Floats, Ints
from sgg_ros.graph.vocabulary import Vocabulary, coco_kind_of, plain
from sgg_ros.graph.word_vectors import DIMENSIONS

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
CREDIT = f"{ENCODER} (Apache-2.0); nouns from WordNet 3.0 (Princeton University), as listed by timm"
# WordNet's offsets for artifacts, and for food.
_SYNSETS = (("n02665985", "n04615728"), ("n07555863", "n07938313"))
# Things of a home that the picture classes lack.
_MORE_NOUNS = (
    "shampoo conditioner toothpaste mouthwash floss sunscreen sanitizer detergent bleach cleaner vitamin "
    "headphone headset earbud smartwatch gamepad router ipad kindle dvd passport money coin receipt mail "
    "document novel dictionary textbook comic photo glue tape crayon lego puzzle glasses spectacles trash "
    "laundry snack groceries"
)


def embed_words(labels: Iterable[str]) -> tuple[list[str], Ints]:
    """The labels, the detector's and the nouns, with their int8 vectors."""
    labels = {*labels, *Vocabulary().labels}
    words = sorted(labels.union(*map(str.split, labels), _nouns(), _MORE_NOUNS.split()))
    # Synonyms tell which sense is meant: "mouse", "computer mouse".
    senses = [", ".join([word, *coco_kind_of(word).also]) if word in labels else word for word in words]
    vectors = _encode([f"a {sense}" for sense in senses])  # the article makes it read as a noun
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    # Only directions matter, and 31 steps each way keep cosines to 0.01 while the file compresses.
    return words, np.round(31 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)


def _nouns() -> set[str]:
    from timm.data.imagenet_info import ImageNetInfo

    info = ImageNetInfo("imagenet-22k")
    return {
        word
        for synset in info.label_names()  # type: ignore[no-untyped-call]
        if any(first <= synset <= last for first, last in _SYNSETS)
        for word in plain(info.label_name_to_description(synset).split(",")[0]).split()
        if len(word) > 2
    }


def _encode(texts: list[str]) -> Floats:
    import torch
    from transformers import AutoModel, AutoTokenizer

    from sgg_ros.perception.detectors.model_card import ModelCard
    from sgg_ros.perception.detectors.networks import from_folder, pretrained

    card = ModelCard.of(ENCODER)
    tokenizer, model = from_folder(AutoTokenizer, card), pretrained(AutoModel, card)
    vectors = np.zeros((len(texts), model.config.hidden_size))
    by_length = np.argsort([len(tokens) for tokens in tokenizer(texts)["input_ids"]], kind="stable")
    for batch in np.array_split(by_length, len(texts) // 128 + 1):
        tokens = tokenizer([texts[row] for row in batch], padding=True, return_tensors="pt")
        with torch.inference_mode():
            states = model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
        vectors[batch] = torch.nn.functional.normalize(states.sum(dim=1)).numpy()
    return vectors
