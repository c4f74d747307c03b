"""Public data sets: where they come from, and where they are kept."""

import logging
import os
from functools import cache
from pathlib import Path

from pydantic import Field, RootModel

from sgg_ros.errors import InputError
from sgg_ros.files import DATA, cache_folder, reading, sha256_of
from sgg_ros.progress import tracked
from sgg_ros.settings import Settings, read_yaml

# Data sets that are never fetched, because their sources hold only pickles.
_ONLY_PICKLED = {"housekeep": "yashkant/housekeep", "vg150": "bowen-upenn/scene_graph_commonsense"}


class DataSet(Settings):
    """One entry of `data/data_sets.yaml`: files to download, and their checksums."""

    credit: str
    folder: str = Field(description="Within the data folder, and within a mirror.")
    url: str = Field(description="Of the folder that holds the files.")
    sha256: dict[str, str] = Field(description="By file name.")

    @property
    def path(self) -> Path:
        return Path(os.environ.get("SGG_ROS_DATA") or cache_folder("data")) / self.folder

    def lacking(self) -> list[str]:
        """The files that are missing or differ."""
        with reading(self.path):
            held = {name: sha256_of(self.path / name) for name in self.sha256 if (self.path / name).is_file()}
        return [name for name, sha256 in self.sha256.items() if held.get(name) != sha256]

    def fetch(self, mirror: str | None = None) -> list[str]:
        """Download what is lacking, and name it. A file takes its place only once its checksum is right."""
        import pooch

        pooch.get_logger().setLevel(logging.WARNING)
        names, folder_url = self.lacking(), f"{mirror.rstrip('/')}/{self.folder}" if mirror else self.url
        for name in tracked(names, self.folder, len(names)):
            url = f"{folder_url}/{name}"
            try:
                pooch.retrieve(url, self.sha256[name], name, self.path, downloader=pooch.HTTPDownloader())
            except OSError as error:  # Those of `requests` too.
                raise InputError(f"{url}: cannot fetch it into {self.path}: {error}") from error
            except ValueError as error:
                raise InputError(f"{url}: its SHA-256 is not the pinned one, so it was not kept") from error
        return names


@cache
def data_sets() -> dict[str, DataSet]:
    return read_yaml(RootModel[dict[str, DataSet]], DATA / "data_sets.yaml").root


def data_set(name: str) -> DataSet:
    if name in _ONLY_PICKLED:
        raise InputError(
            f"{name}: its source, {_ONLY_PICKLED[name]}, has only pickles, which can run code when opened; "
            "what the commands need from it is shipped"
        )
    if name not in data_sets():
        raise InputError(f"unknown data set {name!r}; there are {', '.join(data_sets())}")
    return data_sets()[name]


def fetched(name: str) -> DataSet:
    """The data set, whole and unchanged, or an error that says how to get it."""
    data = data_set(name)
    if lacking := data.lacking():
        raise InputError(f"{data.path / lacking[0]}: missing or changed; run `sgg-ros data fetch {name}`")
    return data
