"""The shape of the library: a small core that explains itself, and imports that run one way."""

import ast
import doctest
import sys
from importlib import import_module
from pathlib import Path

import pytest

import basketlib as bl

PACKAGE = Path(bl.__file__).parent
CORE = sorted(PACKAGE.glob("*.py"))
EXPLAINED = [path for path in CORE if not path.stem.startswith("__")]
# Each file or folder may import only those before it.
LAYERS = """_base measures baskets searches shop simulation samples datasets jaccard dendrogram
linkage scores catalogue distances tree sweeps mining reading partitions applications plots widgets
report""".split()  # noqa: SIM905
# Where each outside package may be imported.
CONFINED = {
    "dask": ["partitions"],
    "distributed": ["partitions"],
    "numba": ["_base", "catalogue", "mining"],
    "matplotlib": ["plots", "widgets"],
    "ipywidgets": ["widgets"],
}


def imports(layer):
    files = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/*.py")]
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + name.name).split(".") for name in node.names)


def test_every_file_has_its_layer():
    found = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {name.removesuffix(".py") for name in found} == {*LAYERS, "__init__", "__main__"}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    for package, *inner in imports(layer):
        assert layer in CONFINED.get(package, LAYERS), package
        if package == "basketlib" and inner:
            assert LAYERS.index(inner[0]) <= LAYERS.index(layer), inner


def test_the_core_is_small():
    assert sum(len(path.read_text("utf-8").splitlines()) for path in CORE) < 1500


@pytest.mark.parametrize("path", EXPLAINED, ids=lambda path: path.stem)
def test_the_core_shows_examples_that_run(path):
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith(("_", "check_")):
            assert ">>>" in ast.get_docstring(node), node.name
    public = {name: getattr(bl, name) for name in bl.__all__}
    failed, tried = doctest.testmod(import_module(f"basketlib.{path.stem}"), extraglobs=public)
    assert tried > 0 == failed


def test_the_papers_tree_and_its_scores_never_leave_the_core():
    visited = set()
    sys.setprofile(lambda frame, *_: visited.add(Path(frame.f_code.co_filename)))
    try:
        baskets, truth = bl.simulate(probability=0.551)  # No earlier test has stocked this shop.
        tree = bl.build_tree(baskets, "jaccard")
        scores = bl.purity(tree.cut(6), truth), bl.adjusted_rand(tree.cut(6), truth)
        assert (*scores, round(tree.cophenetic_correlation, 2)) == (1, 1, 1)
    finally:
        sys.setprofile(None)
    ours = {path for path in visited if PACKAGE in path.parents}
    assert {PACKAGE / f"{name}.py" for name in ["shop", "jaccard", "linkage", "scores"]} < ours
    # The only others check the arguments: numbers and choices, and items' labels.
    assert ours - set(CORE) == {PACKAGE / "_base/checks.py", PACKAGE / "_base/labels.py"}
