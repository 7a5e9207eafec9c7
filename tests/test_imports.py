"""Imports run one way, have no cycle, are declared, and change no global setting."""

import ast
import graphlib
import importlib.metadata
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

import mfcourse as mf

ROOT = Path(__file__).parents[1]
PACKAGES = ("mfcourse", "mfcourse_cli")
# The longest matching prefix gives a module's level. Mathematics and readers have level 0.
LEVELS = {
    "mfcourse.support.": -1,
    "mfcourse.": 0,
    "mfcourse.plots.": 1,
    "mfcourse.explore.": 2,
    "mfcourse.exercises.": 2,
    "mfcourse.lessons.": 3,
    "mfcourse.plots.__init__": 4,
    "mfcourse.explore.__init__": 4,
    "mfcourse.__init__": 4,
    "mfcourse_cli.": 5,
    "mfcourse.server": 6,
    "mfcourse.__main__": 6,
}
SYNTAX_TREES = {}  # by module; a package is "name.__init__", and has its stub's tree too
for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py*")):
    if path.suffix in (".py", ".pyi"):
        module_name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        SYNTAX_TREES.setdefault(module_name, []).append(ast.parse(path.read_bytes()))


def walk_module(module):
    return (node for tree in SYNTAX_TREES[module] for node in ast.walk(tree))


def list_imported_names(module):
    """Yield the full name of everything that `module` imports, also inside functions."""
    for node in walk_module(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            relative_name = "." * node.level + (node.module or "")
            base = importlib.util.resolve_name(relative_name, module.rpartition(".")[0])
            yield from (f"{base}.{alias.name}" for alias in node.names)


def find_defining_module(name):
    parent = name.rpartition(".")[0]
    candidates = (name, f"{name}.__init__", parent, f"{parent}.__init__")
    return next(candidate for candidate in candidates if candidate in SYNTAX_TREES)


def get_level(module):
    return LEVELS[max((prefix for prefix in LEVELS if module.startswith(prefix)), key=len)]


IMPORT_GRAPH = {
    module: {
        find_defining_module(name)
        for name in list_imported_names(module)
        if name.partition(".")[0] in PACKAGES
    }
    for module in SYNTAX_TREES
}
IMPORT_EDGES = [(module, target) for module, targets in IMPORT_GRAPH.items() for target in targets]


def test_no_module_imports_from_higher_level():
    assert [edge for edge in IMPORT_EDGES if get_level(edge[1]) > get_level(edge[0])] == []


def test_no_lesson_imports_from_another():
    for edge in IMPORT_EDGES:
        assert len(set(re.findall(r"\.lesson\d\d\.", " ".join(edge)))) <= 1, edge


def test_import_graph_has_no_cycle():
    assert "mfcourse.lessons.lesson05.checks" in IMPORT_GRAPH["mfcourse.lessons.__init__"]
    graphlib.TopologicalSorter(IMPORT_GRAPH).prepare()


def test_no_module_imports_by_string():
    dynamic_importers = {"import_module", "__import__", "iter_modules", "run_module", "run_path"}
    for module in SYNTAX_TREES:
        for node in walk_module(module):
            names = {getattr(node, field, None) for field in ("id", "attr", "name")}
            assert not names & dynamic_importers, module


def test_every_imported_package_is_declared():
    def normalise_name(name):
        return re.sub("[-_.]", "-", name.lower())

    requirements = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    declared = set(map(normalise_name, re.findall(r"^\w[\w.-]*", requirements, re.M)))
    distributions = importlib.metadata.packages_distributions()
    imported = {name.partition(".")[0] for m in SYNTAX_TREES for name in list_imported_names(m)}
    for package in imported - {*PACKAGES, *sys.stdlib_module_names}:
        assert declared & set(map(normalise_name, distributions[package])), package


def test_every_checks_module_is_registered():
    checks_modules = {module for module in SYNTAX_TREES if re.search(r"\d\.checks$", module)}
    assert checks_modules <= IMPORT_GRAPH["mfcourse.lessons.__init__"]


@pytest.mark.parametrize("facade", [mf.explore, mf.plots], ids=lambda facade: facade.__name__)
def test_every_lesson_figure_is_styled(facade):
    for name in dir(facade):
        function = getattr(facade, name)
        draws_svg = "mfcourse.plots.svg" in IMPORT_GRAPH[function.__module__]
        if function.__module__.startswith("mfcourse.lessons.") and not draws_svg:
            assert hasattr(function, "__wrapped__"), f"{name} lacks @styled"


def run_in_subprocess(code):
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_package_does_not_change_matplotlib_or_pillow_settings():
    run_in_subprocess("""
import matplotlib, PIL.Image
before = repr(matplotlib.rcParams.copy()), PIL.Image.MAX_IMAGE_PIXELS
import mfcourse as mf
everything = [getattr(part, name) for part in (mf, mf.plots, mf.explore) for name in dir(part)]
mf.plots.bars({"a": 1}, "length", "One bar.")
explorer = mf.explore.rank(mf.load_image("camera", max_side=32))
explorer.frame(k=2)
assert explorer.figure.axes[1].title.get_fontsize() == 14
assert (repr(matplotlib.rcParams.copy()), PIL.Image.MAX_IMAGE_PIXELS) == before
""")


def test_thread_limit_covers_late_imports_and_overlapping_contexts():
    run_in_subprocess("""
import numpy
from threadpoolctl import threadpool_info, threadpool_limits
from mfcourse.support.threads import get_thread_limit, limit_blas_to_one_thread
counts = lambda: {blas["num_threads"] for blas in threadpool_info() if blas["user_api"] == "blas"}
with limit_blas_to_one_thread():
    pass
import scipy.linalg
threadpool_limits(2, "blas")
first, second = limit_blas_to_one_thread(), limit_blas_to_one_thread()
first.__enter__()
second.__enter__()
first.__exit__(None, None, None)
assert counts() == {1} and get_thread_limit() == 2
second.__exit__(None, None, None)
assert counts() == {2}
""")
