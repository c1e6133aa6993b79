"""Set-up leaves nothing to compile, even for an image that is launched on another machine."""

import os
import pkgutil
import platform
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from lessons import LESSONS, ROOT, cells
from numba.core.dispatcher import Dispatcher

import basketlib as bl
from basketlib.catalogue.similarities import SIMILARITIES

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Binder's scripts need bash")
LIKE_BINDER = (sys.platform, platform.machine()) == ("linux", "x86_64")
ANOTHER_PROCESSOR = """
import llvmlite.binding as llvm
llvm.get_host_cpu_name = lambda: "nehalem"
llvm.get_host_cpu_features = lambda: llvm.targets.FeatureMap(popcnt=True)
"""
# A kernel is compiled anew for each type of argument, so these reach them from every kind of log.
CALLS = """
import basketlib as bl
from basketlib.catalogue.similarities import METRICS
shop, _ = bl.datasets.complete_journey("product_type")
cafe = bl.read_baskets("data/corner_cafe.csv", item="Product")
for baskets in [shop[:5000], cafe, bl.simulate()[0], bl.shuffle(cafe), bl.datasets.four_baskets()]:
    for kind in ["all", "closed", "maximal"]:
        bl.frequent_itemsets(baskets, kind=kind, min_support=0.02).to_frame()
    for options in [{}, {"negative": True}, {"max_consequents": 2}]:
        rules = bl.association_rules(baskets, 0.02, 0.1, 3, **options)
        rules.non_redundant().significant().to_frame(), rules.measured_on(baskets[::2])
bl.summarise(cafe), bl.find_groups(cafe), bl.substitutes(cafe)
for metric in METRICS:
    bl.build_tree(shop[:20_000], metric)
"""


def compiled(image):
    return {path: path.stat().st_mtime_ns for path in image.rglob("*.nb[ic]")}


def run(image, *call, folder="."):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment |= {"PYTHONPATH": str(image), "MPLBACKEND": "agg"}
    subprocess.run(call, cwd=image / folder, env=environment, check=True)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """A copy of the project after the last step of Binder's build."""
    image = tmp_path_factory.mktemp("image")
    for name in ["basketlib", "binder", "notebooks"]:
        shutil.copytree(ROOT / name, image / name, ignore=shutil.ignore_patterns("__pycache__"))
    run(image, "bash", "-c", (image / "binder/postBuild").read_text().splitlines()[-1])
    if LIKE_BINDER:  # An image's layers may not keep a file's exact time.
        for path in image.rglob("*.py"):
            os.utime(path, (1e9, 1e9))
    return image


def test_set_up_compiles_every_kernel(image):
    names = [each.name for each in pkgutil.walk_packages(bl.__path__, "basketlib.")]
    modules = [import_module(name) for name in names if not name.endswith("__main__")]
    found = [each for module in modules for each in vars(module).values()]
    kernels = [each.py_func for each in found if isinstance(each, Dispatcher)]
    assert kernels
    wanted = [*kernels, *SIMILARITIES.values()]
    labels = {f"{each.__module__.split('.')[-1]}.{each.__name__}" for each in wanted}
    assert labels - {re.sub("-.*", "", path.name) for path in compiled(image)} == set()


def lesson(number):
    return "\n".join(c.source for c in cells(LESSONS[number]) if c.cell_type == "code")


@pytest.mark.parametrize("code", [CALLS, lesson(2), lesson(14)], ids=["calls", "02", "14"])
def test_a_launch_elsewhere_compiles_nothing(image, code):
    before = compiled(image)
    program = ANOTHER_PROCESSOR * LIKE_BINDER + code
    run(image, "bash", image / "binder/start", "python", "-c", program, folder="notebooks")
    assert [path.name for path, time in compiled(image).items() if before.get(path) != time] == []
