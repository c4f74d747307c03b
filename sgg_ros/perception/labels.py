"""A detector's labels, read without loading it."""

from pathlib import Path

from sgg_ros.errors import InputError
from sgg_ros.files import read_json
from sgg_ros.graph.vocabulary import Vocabulary


def label_columns(model: str) -> dict[int, str]:
    """The columns of the model's scores that it was trained on, with their labels."""
    from huggingface_hub import hf_hub_download

    try:
        path = Path(model) / "config.json" if Path(model).is_dir() else hf_hub_download(model, "config.json")
    except (OSError, ValueError) as error:
        raise InputError(f"{model}: not a folder, nor a model that can be downloaded") from error
    names = {int(column): name for column, name in read_json(Path(path)).get("id2label", {}).items()}
    # COCO numbers 91 classes, but has examples of only 80.
    trained = Vocabulary().labels if "N/A" in names.values() else list(names.values())
    return {column: names[column] for column in sorted(names) if names[column] in trained}


def detector_labels(model: str) -> tuple[str, ...]:
    return tuple(label_columns(model).values())
