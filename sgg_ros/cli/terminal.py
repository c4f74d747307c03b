"""What the commands share: common options, and results on standard output."""

import json
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer


class Detector(str, Enum):
    model = "model"
    oracle = "oracle"


WhichDetector = Annotated[Detector, typer.Option(help="The real detector, or its quick stand-in.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", help="A YAML file of settings.")]


def report(as_json: bool, document: object, lines: Iterable[str]) -> None:
    for line in [json.dumps(document)] if as_json else lines:
        print(line)


def metres(vector: Iterable[float]) -> str:
    return "(" + ", ".join(f"{value:.2f}" for value in vector) + ") m"
