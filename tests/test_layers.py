"""Imports run one way, as docs/architecture.md lists the layers. TYPE_CHECKING counts too."""

import ast
from graphlib import TopologicalSorter

from support import ROOT

# From the top down. The names on one line may import each other, if they close no circle.
LAYERS = [
    {"textmosaic"},
    {"trial"},
    {"learning"},
    {"checking"},
    {"scoring", "splitting"},
    {"output"},
    {"epoch"},
    {"job"},
    {"methods"},
    {"resources"},
    {"models"},
    {"settings"},
    {"writers"},
    {"tasks"},
    {"corpus"},
    {"readers"},
    {"rows"},
    {"text"},
    {"base"},
    {"augment_core"},  # which holds only the version
]


def modules():
    for root in (ROOT, ROOT / "cli"):
        for package in ("augment_core", "textmosaic"):
            for path in (root / package).rglob("*.py"):
                parts = path.relative_to(root).with_suffix("").parts
                yield ".".join(parts).removesuffix(".__init__"), path


MODULES = dict(modules())


def imports_of(name):
    found = set()
    for node in ast.walk(ast.parse(MODULES[name].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{name} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                found.add(inner if inner in MODULES else node.module)
    return found & MODULES.keys()


def depth(name):
    room = name.removeprefix("augment_core.").split(".")[0]
    listed = [number for number, layer in enumerate(LAYERS) if room in layer]
    assert listed, f"give {room} a layer"
    return listed[0]


def test_no_import_runs_up_the_layers():
    upward = [
        (name, other)
        for name in MODULES
        for other in imports_of(name)
        if depth(other) < depth(name)
    ]
    assert upward == []


def test_no_imports_close_a_circle():
    order = list(TopologicalSorter({name: imports_of(name) for name in MODULES}).static_order())
    assert len(order) == len(MODULES)
