"""The state of an unfinished training, in a safetensors file beside its output."""

from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel

from sgg_ros.cache import checksum
from sgg_ros.errors import InputError
from sgg_ros.perception.relations.checkpoint import CheckpointHeader
from sgg_ros.tensor_file import read_tensors, write_tensors


class _State(BaseModel):
    format_version: Literal[1]
    run: CheckpointHeader
    epochs: list[dict[str, float]]
    checksum: int | None = None  # of the tensors


def state_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.resume")


def weights_of(network: torch.nn.Module) -> dict[str, Any]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def save_state(
    path: Path,
    run: CheckpointHeader,
    epochs: list[dict[str, float]],
    network: torch.nn.Module,
    adam: torch.optim.Optimizer,
) -> None:
    tensors = {f"network/{name}": array for name, array in weights_of(network).items()}
    for index, state in adam.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor.cpu().numpy() for name, tensor in state.items()}
    header = _State(format_version=1, run=run, epochs=epochs, checksum=_checksum(tensors))
    write_tensors(header, tensors, path)


def restore_state(
    path: Path, run: CheckpointHeader, network: torch.nn.Module, adam: torch.optim.Optimizer
) -> list[dict[str, float]]:
    """Load the state if there is one, and return the scores of the epochs that are done."""
    if not path.exists():
        return []
    state, tensors = read_tensors(_State, path)
    if state.checksum not in (None, _checksum(tensors)):
        raise InputError(f"{path}: it is damaged; delete it to start the training again")
    another = InputError(f"{path}: another training is unfinished; delete this, or use another --out")
    if state.run != run:
        raise another
    parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, array in tensors.items():
        part, _, name = key.partition("/")
        parts[part][name] = torch.tensor(array)
    try:
        network.load_state_dict(parts.pop("network"))
    except RuntimeError as error:  # the network's code was edited
        raise another from error
    adam.load_state_dict(adam.state_dict() | {"state": {int(index): part for index, part in parts.items()}})
    return state.epochs


def _checksum(tensors: dict[str, Any]) -> int:
    return checksum(tensors[name].tobytes() for name in sorted(tensors))
