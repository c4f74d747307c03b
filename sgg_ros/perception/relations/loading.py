"""Which model a setting names, and the lightest way to run it."""

from functools import cache
from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.files import DATA, reading
from sgg_ros.perception.relations.checkpoint import Checkpoint
from sgg_ros.perception.relations.default import on_numpy
from sgg_ros.perception.relations.frequency import FrequencyModel
from sgg_ros.perception.relations.learned import LearnedModel
from sgg_ros.perception.relations.model import RelationModel
from sgg_ros.perception.settings import PerceptionSettings

SHIPPED = DATA / "relations.safetensors"


def load_model(settings: PerceptionSettings) -> RelationModel:
    if settings.relation_model in ("", "freq"):
        return _shipped(settings.relation_model)
    path = Path(settings.relation_model).expanduser()
    with reading(path), path.open("rb") as file:
        # A safetensors file starts with a length of eight bytes. No encoding of JSON has four zeros in a row.
        is_counts = file.read(8)[4:] != bytes(4)
    return FrequencyModel.load(path) if is_counts else _learned(path, settings.relation_class)


@cache
def _shipped(name: str) -> RelationModel:
    return FrequencyModel.load(DATA / "relation_counts.json") if name == "freq" else _learned(SHIPPED, "")


def _learned(path: Path, trusted_class: str) -> RelationModel:
    checkpoint = Checkpoint.read(path)
    name = checkpoint.header.model
    # Importing a module runs it, so a file alone must not decide that.
    if ":" in name and name != trusted_class:
        raise InputError(f"{path}: it needs the class {name!r}; if you trust it, name it in relation_class")
    with reading(path):
        if name == "default" and not checkpoint.header.backbone:
            return LearnedModel(checkpoint, on_numpy(checkpoint))
        from sgg_ros.perception.relations.networks import on_torch

        return LearnedModel(checkpoint, on_torch(checkpoint))
