"""The README and the pages under docs/, as blocks, command lines, links and names."""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# Command lines that no test runs, and why. Those of sgg-ros are still parsed.
NOT_RUN = {
    r"^(make|source|sudo|pip|colcon|rosdep|python3 -m venv) ": "changes the machine; see test/install",
    r"^sgg-ros .*--robot": "needs a robot; test/nodes runs these on a stand-in",
    r"sgg-ros data fetch": "needs GitHub; test_data_sets.py fetches from a server of its own",
    r"^dask |--scheduler": "needs a cluster; test_runner.py starts one",
    r"^ros2 launch (?!sgg_ros)|\$\(ros2 pkg prefix": "needs a camera's driver",
    r"--sim gazebo": "needs Gazebo's own network; test_gazebo.py runs it there",
}


@dataclass(frozen=True)
class Block:
    language: str
    text: str

    @property
    def file(self):
        """A first line such as `# flat.yaml` tells the reader to save it."""
        named = re.match(r"# (\w+\.(py|yaml))\n", self.text)
        return named and named[1]

    @property
    def commands(self):
        """Of a shell block, each as typed, without its comment."""
        text = re.sub(r"(^|\s)# .*", "", self.text).replace("\\\n", " ") if self.language == "bash" else ""
        return [line.strip() for line in re.split(r"\n|&&", text) if line.strip()]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    found = (each for each in tokens(page) if each.type in ("fence", "code_block"))
    return [Block("bash" if each.info == "sh" else each.info, each.content) for each in found]


def commands(pattern=""):
    """Each page's name with its command lines that match."""
    return [
        (page.name, line)
        for page in PAGES
        for block in blocks(page)
        for line in block.commands
        if re.search(pattern, line)
    ]


def is_run(line):
    return not any(re.search(pattern, line) for pattern in NOT_RUN)


def words_after(program, line):
    return shlex.split(line.partition(program)[2])


def launch_arguments(line):
    return dict(word.split(":=", 1) for word in words_after("search.launch.py", line))


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def spans(pattern):
    """Each page's name with its `code` that matches."""
    found = ((page.name, span.content) for page in PAGES for span in inline(page, "code_inline"))
    return sorted({(name, text) for name, text in found if re.fullmatch(pattern, text)})


def anchors(page):
    """As GitHub makes them."""
    each = tokens(page)
    titles = (each[at + 1].content for at, token in enumerate(each) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
