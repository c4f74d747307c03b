"""The base of every typed setting and user-written YAML file."""

import os
import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, RootModel, ValidationError, model_validator

from sgg_ros.errors import InputError, nearest
from sgg_ros.files import read_json, reading

Model = TypeVar("Model", bound=BaseModel)
Contents = TypeVar("Contents")

MAX_YAML_MB = 16  # this and the next three limits keep a wrong file from filling the memory
MAX_YAML_VALUES = 1_000_000  # scalars, lists and mappings in one file
MAX_YAML_DEPTH = 32  # of nested lists and mappings
MAX_ALIASED_CHARACTERS = 1_000_000  # of text that aliases repeat
_TAG = "tag:yaml.org,2002:"  # the prefix of YAML's standard types
# YAML 1.1 would also read `on` and `no` as booleans, 045 as 37, 1:30 as 90, and room 2.10 as 2.1.
_NOT_TEXT = re.compile(r"|~|null|<<|true|false|-?(0|[1-9]\d*)(\.0|\.\d*[1-9])?", re.IGNORECASE)


class Settings(BaseModel):
    """The base of settings. Declare each field with its default, range and description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                meant = nearest(str(key), cls.model_fields)[0]
                raise ValueError(f"unknown key {key!r}; did you mean {meant!r}?")
        return values


def validate(model: type[Model], values: object, source: object) -> Model:
    """Check `values`, or raise one line that names `source`, the key and the cause."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors(include_url=False, include_context=False, include_input=False)[0]
        key = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(": ".join(filter(None, [str(source), key, cause]))) from error


def read_json_as(kind: type[Contents], path: Path) -> Contents:
    """Read and check a JSON file. `kind` is a model, or a list or dict of models."""
    return validate(RootModel[kind], read_json(path), path).root  # type: ignore[valid-type]


def written_path(text: str) -> Path:
    """A path that a file names. It means its UTF-8 bytes in any locale, as it does to ROS."""
    return Path(os.path.expanduser(os.fsdecode(text.encode())))  # noqa: PTH111 (never raises)


def read_yaml(model: type[Model], path: Path) -> Model:
    with reading(path), path.open("rb") as file:
        text = file.read(MAX_YAML_MB * 10**6 + 1)
        if len(text) > MAX_YAML_MB * 10**6:
            raise ValueError(f"larger than the limit of {MAX_YAML_MB} MB for YAML")
        try:
            _check_limits(text)
            values = yaml.load(text, _Loader)
        except yaml.MarkedYAMLError as error:
            raise ValueError(_explained(error, text)) from error
        except yaml.reader.ReaderError as error:
            raise ValueError(f"not UTF-8 or UTF-16 text, at byte {error.position}") from error
    return validate(model, {} if values is None else values, path)


class _Loader(yaml.CSafeLoader):
    """What is in doubt stays text, which the model then reads as the type that it wants."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and not _NOT_TEXT.fullmatch(value):
            return _TAG + "str"
        return super().resolve(kind, value, implicit)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:  # PyYAML would silently keep only the last
                    raise _mistake(key, f"{key.value!r} is given twice")
                seen.add(key.value)
                key.tag = _TAG + "str"  # a room may be called 101
        return super().construct_mapping(node, deep)


def _check_limits(text: bytes) -> None:
    """Refuse a file that is over a limit, from the parser's events, which take no memory."""
    opened: list[tuple[str | None, int]] = []
    lengths: dict[str | None, int] = {}  # of each anchor's text, with its own aliases written out
    values = aliased = 0
    event: Any
    for event in yaml.parse(text, _Loader):
        here, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in lengths:
                raise _mistake(event, f"*{event.anchor} comes before the end of any &{event.anchor}")
            aliased += lengths[event.anchor]
        elif isinstance(event, yaml.NodeEvent):
            opened.append((event.anchor, here + aliased))
        if isinstance(event, yaml.ScalarEvent | yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            lengths[anchor] = end + aliased - start
        values += isinstance(event, yaml.NodeEvent)
        if len(opened) > MAX_YAML_DEPTH:
            raise _mistake(event, f"nested deeper than the limit of {MAX_YAML_DEPTH}")
        if values > MAX_YAML_VALUES:
            raise _mistake(event, f"more than the limit of {MAX_YAML_VALUES:,} values")
        if aliased > MAX_ALIASED_CHARACTERS:
            raise _mistake(
                event, f"aliases repeat more than the limit of {MAX_ALIASED_CHARACTERS:,} characters"
            )


def _mistake(at: Any, cause: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=at.start_mark)


def _explained(error: Any, text: bytes) -> str:
    line = error.problem_mark.line + 1
    cause = f"line {line}: {error.problem}"
    if error.context_mark and (start := error.context_mark.line + 1) != line:
        cause += f", {error.context} from line {start}"
    # Neither shows in an editor.
    unseen = re.search(rb"(?m)^ *\t|\xc2\xa0", text)
    if unseen and isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError):
        at = text.count(b"\n", 0, unseen.start()) + 1
        cause += f"; line {at} has a tab or a no-break space, and YAML wants plain spaces"
    return cause
