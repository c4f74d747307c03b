"""Running one tower of an image-text model: on OpenVINO with int8 weights, or on torch."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sgg_ros.arrays import Floats
from sgg_ros.cache import cached
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.progress import console

Tower = Callable[[NDArray[Any]], Floats]  # from a batch of images or of token ids, to their vectors
_GROUP = 32  # activations that share one int8 scale


def on_torch(card: ModelCard, reads_text: bool, device: str, is_half: bool) -> Tower:
    import torch

    from sgg_ros.perception.open_vocabulary.networks import load_tower

    network = load_tower(card, reads_text).to(device)

    def run(batch: NDArray[Any]) -> Floats:
        with torch.autocast(torch.device(device).type, torch.float16, is_half):
            return np.asarray(network(torch.from_numpy(batch).to(device)).float().cpu())

    return run


def on_openvino(card: ModelCard, reads_text: bool, example: NDArray[Any], folder: Path) -> Tower:
    """Activations are quantised as it runs, which needs no calibration and keeps a transformer accurate."""
    import openvino

    from sgg_ros.perception.detectors.openvino_detector import CPU_OPTIONS

    path = folder / f"{'text' if reads_text else 'image'}-{openvino.__version__.partition('-')[0]}"
    graph, _, weights = cached(path, lambda: _exported(card, reads_text, example)).partition(b"\0")
    options = CPU_OPTIONS | {"DYNAMIC_QUANTIZATION_GROUP_SIZE": _GROUP}
    core = openvino.Core()
    request = core.compile_model(core.read_model(graph, weights), "CPU", options).create_infer_request()
    return lambda batch: np.concatenate([request.infer(each[None])[0] for each in batch])


def _exported(card: ModelCard, reads_text: bool, example: NDArray[Any]) -> bytes:
    """The graph's XML, a zero byte, and the weights."""
    import nncf
    import openvino

    from sgg_ros.perception.detectors.openvino_export import exported, quietly
    from sgg_ros.perception.open_vocabulary.networks import load_tower

    console().print(f"Preparing {card.name} for {'words' if reads_text else 'images'} on this CPU, once.")
    with quietly(), TemporaryDirectory() as folder:
        model = nncf.compress_weights(exported(load_tower(card, reads_text), example[None]))
        openvino.serialize(model, graph := Path(folder, "model.xml"), weights := Path(folder, "model.bin"))
        return graph.read_bytes() + b"\0" + weights.read_bytes()
