"""What a newcomer relies on: things say what they are, names mean one thing, and imports form no circle."""

import ast
from collections import defaultdict
from pathlib import Path

import grimp
import networkx
import pytest

PACKAGE = Path(__file__).parents[1] / "sgg_ros"


@pytest.fixture(scope="module")
def modules():
    return {str(path.relative_to(PACKAGE)): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def public_classes(modules):
    for path, module in modules.items():
        for node in module.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                yield path, node


def packs_constants(statement):
    """`A, B = 1, 2` does. The enumeration `A, B = range(2)` does not."""
    if not isinstance(statement, ast.Assign) or ast.unparse(statement.value).startswith("range("):
        return False
    names = [
        node.id for target in statement.targets for node in ast.walk(target) if isinstance(node, ast.Name)
    ]
    return sum(map(str.isupper, names)) > 1


def test_every_module_has_a_docstring(modules):
    assert [path for path, module in modules.items() if not ast.get_docstring(module)] == []


def test_every_public_class_has_a_docstring(modules):
    assert [(path, node.name) for path, node in public_classes(modules) if not ast.get_docstring(node)] == []


def test_every_constant_has_a_line_of_its_own(modules):
    statements = [(path, statement) for path, module in modules.items() for statement in module.body]
    assert [(path, statement.lineno) for path, statement in statements if packs_constants(statement)] == []


def test_no_two_public_classes_share_a_name(modules):
    paths = defaultdict(list)
    for path, node in public_classes(modules):
        if not (node.name == "Parameters" and path.startswith("nodes/")):  # each node declares its own
            paths[node.name].append(path)
    assert {name: each for name, each in paths.items() if len(each) > 1} == {}


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count too."""
    graph = grimp.build_graph("sgg_ros", cache_dir=None)
    imports = networkx.DiGraph(
        {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    )
    assert [each for each in networkx.strongly_connected_components(imports) if len(each) > 1] == []
