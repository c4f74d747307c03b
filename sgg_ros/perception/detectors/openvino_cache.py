"""The cache of detectors that were prepared for this CPU."""

import hashlib
import itertools
from importlib.metadata import version
from pathlib import Path

import openvino
from filelock import FileLock

from sgg_ros.cache import checksum
from sgg_ros.files import blocks_of, cache_folder, replacing, write_json
from sgg_ros.perception.detectors.model_card import ModelCard
from sgg_ros.perception.detectors.openvino_detector import ExportRecord, OpenVinoDetector

_RECIPE = 2  # raise it when a change to the networks or to their preparation outdates what is cached


def prepared_detector(card: ModelCard, longest_px: int) -> OpenVinoDetector | None:
    folder = cache_folder(f"detectors/{_fingerprint(card, longest_px)}")
    with FileLock(folder / "lock"):  # nodes that start together prepare it once
        try:
            return _load(folder)
        except (OSError, ValueError, RuntimeError):  # not there yet, or damaged
            from sgg_ros.perception.detectors.openvino_export import prepare

            _store(*prepare(card, longest_px), folder)
            return _load(folder)


def _load(folder: Path) -> OpenVinoDetector | None:
    verdict = ExportRecord.model_validate_json((folder / "verdict.json").read_bytes())
    if verdict.checksum != _checksum(verdict, folder):
        raise ValueError("the files are not those that were stored")
    if verdict.precision is None:
        if verdict.failed_on_torch != version("torch"):
            raise ValueError("this torch may export what that one could not")
        return None
    model = openvino.Core().read_model(folder / "model.xml")
    return OpenVinoDetector(model, verdict.canvas, verdict.precision)


def _store(model: openvino.Model | None, verdict: ExportRecord, folder: Path) -> None:
    if model is not None:
        with replacing(folder / "model.xml") as graph, replacing(folder / "model.bin") as weights:
            openvino.serialize(model, graph, weights)
    write_json(verdict.model_dump() | {"checksum": _checksum(verdict, folder)}, folder / "verdict.json")


def _checksum(verdict: ExportRecord, folder: Path) -> int:
    """Cover the folder's name too, so that another detector's files do not pass for these."""
    about = folder.name + verdict.model_dump_json(exclude={"checksum"})
    files = [folder / "model.xml", folder / "model.bin"] if verdict.precision else []
    return checksum(itertools.chain([about.encode()], *map(blocks_of, files)))


def _fingerprint(card: ModelCard, longest_px: int) -> str:
    """Identify the CPU and the model's files: machines may share a cache, and a model may be retrained."""
    core = openvino.Core()
    cpu = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    identity = repr([_RECIPE, openvino.__version__, cpu, card.identity(), longest_px])
    return hashlib.sha256(identity.encode()).hexdigest()[:16]
