"""One offline HTML file, from a folder of `data/` that holds `page.html` and scripts."""

import json
from collections.abc import Iterable
from pathlib import Path
from string import Template

from sgg_ros.files import DATA, replacing


def write_page(folder: str, scripts: Iterable[str], data: object, path: Path) -> None:
    # With no "<" in the data, no label can end its script element.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    script = "".join((DATA / folder / name).read_text("utf-8") for name in scripts)
    page = Template((DATA / folder / "page.html").read_text("utf-8")).substitute(data=text, script=script)
    with replacing(path) as draft:
        draft.write_text(page, "utf-8")
