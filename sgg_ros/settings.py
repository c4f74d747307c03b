"""The base of every typed setting and user-written YAML file."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from sgg_ros.errors import InputError, nearest
from sgg_ros.files import reading

Model = TypeVar("Model", bound=BaseModel)


class Settings(BaseModel):
    """Declare each field with its default, range and description; the unit goes in its name."""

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
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(": ".join(filter(None, [str(source), key, cause]))) from error


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would silently drop all but the last of a repeated key.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value!r} is given twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(model: type[Model], path: Path) -> Model:
    with reading(path):
        try:
            values = yaml.load(path.read_bytes(), _Loader)
        except yaml.MarkedYAMLError as error:
            line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
            raise ValueError(f"{line}{error.problem}") from error
        except yaml.YAMLError as error:
            raise ValueError("not UTF-8 or UTF-16 text") from error
    return validate(model, {} if values is None else values, path)
