"""Where a detector's files are and which labels it knows, found without loading it."""

import inspect
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, RootModel

from sgg_ros.errors import InputError
from sgg_ros.files import read_json, reading, sha256_of
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.perception.detectors.custom import custom_class
from sgg_ros.settings import read_json_as, validate

_CONVERT = "safetensors.torch.save_file(model.state_dict(), 'weights.safetensors')"  # shown to the user
_BUILT_IN_ATTENTIONS = (None, "eager", "sdpa")  # transformers downloads code for any other
_OPEN_VOCABULARY_TYPES = ("owlvit", "owlv2", "grounding-dino")  # values of `model_type` in config.json
_CUSTOM = "module:Class"  # the model_type of a user's own class


class _Config(BaseModel):
    model_type: str = ""
    id2label: dict[int, str] = {0: "LABEL_0", 1: "LABEL_1"}  # transformers leaves its default out of the file


class _Index(BaseModel):
    weight_map: dict[str, str]


@dataclass(frozen=True, eq=False)
class ModelCard:
    """A model's files and labels."""

    name: str
    path: Path  # a transformers folder, a file of Faster R-CNN weights, or the source of a user's class
    columns: dict[int, str]  # the label of each score that the model was trained on
    model_type: str = ""

    @classmethod
    def of(cls, model: str) -> "ModelCard":
        path = Path(model).expanduser()
        if path.suffix in (".pt", ".pth", ".bin", ".ckpt", ".pkl"):
            raise InputError(f"{model}: this is a pickle, which can run code; save it with {_CONVERT}")
        if path.suffix == ".safetensors":
            return cls(model, path, _trained(dict(enumerate(_faster_rcnn_classes(path)))))
        if ":" in model and not path.exists():
            own = custom_class(model)
            return cls(model, Path(inspect.getfile(own)), dict(enumerate(dict.fromkeys(own.labels))), _CUSTOM)
        folder = path if path.is_dir() else _hub_config(model).parent
        written = read_json(folder / "config.json")
        config = validate(_Config, written, folder / "config.json")
        _refuse_code(written, model)
        names = config.id2label
        if config.model_type in _OPEN_VOCABULARY_TYPES:  # it always looks for the planner's landmarks too
            names = dict(enumerate(Vocabulary().labels))
        return cls(model, folder, _trained(names), config.model_type)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.columns.values())

    @property
    def is_faster_rcnn(self) -> bool:
        return self.path.is_file() and not self.is_custom

    @property
    def is_custom(self) -> bool:
        return self.model_type == _CUSTOM

    @property
    def takes_prompts(self) -> bool:
        return self.model_type in _OPEN_VOCABULARY_TYPES

    def files(self) -> list[Path]:
        """The model's files, downloaded if need be. What is there already costs no request."""
        if self.path.is_file():
            return [self.path]
        reads_images = self.model_type != "bert"
        reads_words = self.takes_prompts or self.model_type in ("bert", "siglip")
        needed = ["*processor_config.json"] * reads_images + ["*.safetensors"]
        needed += ["tokenizer_config.json"] * reads_words
        extras = ["*.safetensors.*"] + ["*token*.json", "vocab.*", "merges.txt"] * reads_words
        if not all(self._has(pattern) for pattern in needed) and not Path(self.name).expanduser().is_dir():
            from huggingface_hub import snapshot_download

            try:
                snapshot_download(self.name, revision=self.path.name, allow_patterns=needed + extras)
            except Exception as error:  # the hub's client has no common base for its network errors
                raise InputError(f"{self.name}: its download failed: {error}") from error
        for pattern in needed:
            if not self._has(pattern):
                raise InputError(f"{self.name}: it has no {pattern} file")
        for index in self.path.glob("*.safetensors.index.json"):
            for shard in set(read_json_as(_Index, index).weight_map.values()):
                _refuse_pickle(shard, self.name)
        return sorted([*self.path.glob("*.json"), *self.path.glob("*.safetensors")])

    def identity(self) -> list[tuple[str, int, int]]:
        """What tells these files from others, and from themselves after more training."""
        return [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in self.files()]

    def _has(self, pattern: str) -> bool:
        return any(path.exists() for path in self.path.glob(pattern))  # a link may outlive its file

    def mend_weights(self) -> None:
        """Download the weights again if their copy in the hub's cache is damaged."""
        from huggingface_hub import hf_hub_download

        for path in filter(_is_damaged, self.files()):
            try:
                hf_hub_download(self.name, path.name, revision=self.path.name, force_download=True)
            except Exception as error:  # the hub's client has no common base for its network errors
                raise InputError(f"{path}: it is damaged, and could not be downloaded again") from error


def _is_damaged(path: Path) -> bool:
    """Check weights in the hub's cache, where they are a link to a file named after its SHA-256."""
    name = path.readlink().name if path.is_symlink() else ""
    return bool(re.fullmatch("[0-9a-f]{64}", name)) and sha256_of(path) != name


def _refuse_code(config: dict[str, Any], model: str) -> None:
    """Refuse a config that would make transformers download an attention's code, or unpickle weights."""
    for key, value in config.items():
        if (
            key.endswith(("_implementation", "_implementation_internal"))
            and value not in _BUILT_IN_ATTENTIONS
        ):
            raise InputError(
                f"{model}: its {key} {value!r} is code to download; remove that from config.json"
            )
        if key == "transformers_weights" and value:
            _refuse_pickle(str(value), model)
        if isinstance(value, dict):
            _refuse_code(value, model)


def _refuse_pickle(weights: str, model: str) -> None:
    if not weights.endswith(".safetensors"):
        raise InputError(f"{model}: its {weights} is a pickle, which can run code; save it as safetensors")


def _hub_config(model: str) -> Path:
    import huggingface_hub as hub
    from huggingface_hub import constants

    # Its environment variable is read on import, which another library may have done already.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        if isinstance(cached := hub.try_to_load_from_cache(model, "config.json"), str):
            return Path(cached)
        # Offline this fails at once, where the download would go on trying for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(model, "config.json"))
        return Path(hub.hf_hub_download(model, "config.json"))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{model}: not a folder, nor a model that can be downloaded: {cause}") from error


def _faster_rcnn_classes(path: Path) -> list[str]:
    from safetensors import SafetensorError, safe_open

    with reading(path):
        try:
            with safe_open(path, "numpy") as weights:
                count = weights.get_slice("roi_heads.box_predictor.cls_score.bias").get_shape()[0]
                listed = (weights.metadata() or {}).get("labels")
        except SafetensorError as error:
            raise ValueError(f"not the weights of a torchvision Faster R-CNN: {error}") from error
        if listed is None and count == 91:
            from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights

            return list(FasterRCNN_ResNet50_FPN_Weights.COCO_V1.meta["categories"])
        labels = validate(RootModel[list[str]], json.loads(listed or "[]"), f"{path}: labels").root
        if len(labels) != count - 1:
            raise ValueError(f"its metadata needs 'labels', a JSON list of its {count - 1} classes")
        return ["__background__", *labels]


def _trained(names: dict[int, str]) -> dict[int, str]:
    # COCO numbers 91 classes, but has examples of only 80.
    is_coco = len(names) == 91 and names.get(0) in ("N/A", "__background__") and names.get(1) == "person"
    trained = set(Vocabulary().labels) if is_coco else set(names.values()) - {"", "N/A", "__background__"}
    return {column: names[column] for column in sorted(names) if names[column] in trained}
