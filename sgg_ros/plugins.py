"""Classes by name: the package's own, or a user's `module:Class`."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from sgg_ros.errors import InputError
from sgg_ros.libraries import naming_missing_libraries


def class_named(name: str, known: Mapping[str, str], base: type, role: str) -> Any:
    path = known.get(name, name)
    if ":" not in path:
        raise InputError(f"unknown {role} {name!r}; give one of {', '.join(known)}, or your own module:Class")
    try:
        with naming_missing_libraries():
            found = resolve_name(path)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(f"cannot load the {role} {name!r} from PYTHONPATH: {error}") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{name} is not a subclass of {base.__module__}.{base.__name__}")
    return found
