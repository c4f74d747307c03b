"""Trained weights on disk: safetensors, with a JSON header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sgg_ros.files import reading, refuse_newer, replacing
from sgg_ros.settings import Model, validate

_KEY = "sgg_ros"  # of the header, in the file's metadata


def read_tensors(model: type[Model], path: Path) -> tuple[Model, dict[str, Any]]:
    with reading(path):
        path.open("rb").close()  # safetensors would not say plainly why a file cannot be opened
        try:
            with safe_open(path, "numpy") as file:
                header = validate(model, refuse_newer(json.loads((file.metadata() or {})[_KEY])), path)
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (no mapping)
        except (SafetensorError, KeyError, TypeError) as error:
            raise ValueError("not a file from `sgg-ros train`") from error
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise ValueError("some of its weights are not finite")
    return header, tensors


def write_tensors(header: BaseModel, tensors: Mapping[str, Any], path: Path) -> None:
    contiguous = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(contiguous, {_KEY: header.model_dump_json()}))
