"""What predicates mean, and what they can hold between, after OG-SGG (Amodeo et al., IEEE Access 2022).

Unlike there, it is a YAML file, and it filters only a model's output, never its training data.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, model_validator

from sgg_ros.arrays import Mask
from sgg_ros.errors import InputError, nearest
from sgg_ros.files import DATA, refuse_newer
from sgg_ros.graph.vocabulary import Term, common_name, plain, plain_words
from sgg_ros.settings import Settings, read_yaml, written_path

SHIPPED = DATA / "ontology.yaml"
_Word = Annotated[Term, AfterValidator(plain)]
_IMPLIED = {"ride": "on", "park next": "next to", "carry": "hold"}  # who rides a thing is also on it
# Perception would turn a relation round if the ontology listed its inverse.
_UNLISTED_INVERSES = {"on": "under", "door to": "door to"}


class _Fit(Settings):
    subjects: list[_Word] | None = None
    objects: list[_Word] | None = None


class _File(Settings):
    format_version: Literal[1] = 1
    synonyms: dict[_Word, list[_Word]] = {}  # noqa: RUF012 (pydantic copies defaults)
    inverses: dict[_Word, _Word | None] = {}  # noqa: RUF012
    kinds: dict[_Word, list[_Word]] = {}  # noqa: RUF012
    fits: dict[_Word, _Fit] = {}  # noqa: RUF012

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_formats(cls, values: Any) -> Any:
        return refuse_newer(values)


class Ontology:
    """Predicates' synonyms, inverses and roles. A later file adds kinds, and replaces other entries."""

    def __init__(self, *paths: Path) -> None:
        files = [read_yaml(_File, path) for path in paths]
        synonyms = {own: others for file in files for own, others in file.synonyms.items()}
        self.wordings = {
            name: own for file in files for own in file.synonyms for name in (own, *synonyms[own])
        }
        for name, own in self.wordings.items():
            if self.wordings[own] != own:  # a later file made its predicate a synonym
                self.wordings[name] = self.wordings[own]
        self._inverses: dict[str | None, str | None] = {}
        for one, other in (pair for file in files for pair in file.inverses.items()):
            one, other = self.meaning(one), other and self.meaning(other)
            self._inverses.pop(self._inverses.get(one), None)
            self._inverses |= {one: other, other: one}
        self.wordings = {name: name for name in self._inverses if name} | self.wordings
        self._kinds = [(kind, labels) for file in files for kind, labels in file.kinds.items()]
        self._fits = {self.meaning(name): fit for file in files for name, fit in file.fits.items()}
        self._roles = lru_cache(maxsize=4096)(self._roles_of)
        kinds = {kind for kind, _ in self._kinds}
        for name, fit in self._fits.items():
            if unknown := {*(fit.subjects or ()), *(fit.objects or ())} - kinds:
                hint = f"did you mean {nearest(min(unknown), kinds)[0]!r}?"
                raise InputError(f"{paths[-1]}: fits.{name}: no kind {min(unknown)!r}; {hint}")

    def meaning(self, predicate: str) -> str:
        """The predicate's standard wording, which is the first of its synonyms."""
        return self.wordings.get(plain_words(predicate), predicate)

    def inverse(self, predicate: str) -> str | None:
        return self._inverses.get(plain_words(predicate))

    def readings(self, predicate: str) -> tuple[list[str], list[str]]:
        """All the predicates that this one implies for its subject, and for its object.

        Who sits on a bench is on it, above it and near it. The bench is under them and near them.
        """
        without_verb = plain_words(predicate).partition(" ")[2]
        wider = map(self.wordings.get, (without_verb, _IMPLIED.get(predicate, "")))
        names = list(filter(None, (self.meaning(predicate), *wider)))
        names += ["above"] * ("on" in names)
        inverses = [self.inverse(name) or _UNLISTED_INVERSES.get(name) for name in names]
        return [*names, "near"], [*filter(None, inverses), "near"]

    def roles(self, labels: Sequence[str], predicates: tuple[str, ...]) -> Mask:
        """(2, labels, predicates): whether each can be the subject, and the object."""
        return np.array([self._roles(label, predicates) for label in labels]).swapaxes(0, 1)

    def allows(self, subject: str, predicate: str, thing: str) -> bool:
        return bool(self._roles(subject, (predicate,))[0, 0] and self._roles(thing, (predicate,))[1, 0])

    def _roles_of(self, label: str, predicates: tuple[str, ...]) -> Mask:
        """The roles that a label can take. For a label without a kind, nothing is ruled out."""
        name = common_name(plain(label))
        own = {kind for kind, labels in self._kinds if name in map(common_name, labels)}
        fits = [self._fits.get(plain(self.meaning(predicate)), _Fit()) for predicate in predicates]
        roles = [fit.subjects for fit in fits], [fit.objects for fit in fits]
        return np.array([[kinds is None or not own or bool(own & {*kinds}) for kinds in r] for r in roles])


def load_ontology(path: str = "") -> Ontology:
    """The shipped ontology, with the changes in a user's file."""
    return Ontology(SHIPPED, written_path(path)) if path else _shipped()


@cache
def _shipped() -> Ontology:
    return Ontology(SHIPPED)
