import os
import re
import subprocess
import sys

import pytest
from lessons import LESSONS, ROOT, cells

from basketlib._base.progress import usable_cores

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python(program, **environment):
    call = [sys.executable, "-c", program]
    return subprocess.check_output(call, env=os.environ | environment, text=True)


def test_importing_is_light_and_trees_need_no_compiler():
    loaded = python("""
import sys, basketlib as bl
print(sorted({"scipy", "matplotlib", "ipywidgets", "numba"} & set(sys.modules)))
bl.widgets.noise_lab(), bl.sweep(trials=1)
print("numba" in sys.modules)
""")
    assert loaded.split() == ["[]", "False"]


def test_a_new_process_gives_the_same_output():
    program = """
import basketlib as bl
baskets = bl.Baskets.from_lists(set(basket) for basket in bl.simulate(20)[0])
print(baskets.to_lists(), bl.build_tree(baskets).linkage_matrix, bl.sweep(trials=2))
"""
    assert python(program, PYTHONHASHSEED="1") == python(program, PYTHONHASHSEED="2")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    text = page.read_text(encoding="utf-8")
    assert text.startswith("# ")
    for example in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(example, names)


def test_links_lead_somewhere():
    texts = {page: page.read_text(encoding="utf-8") for page in PAGES}
    for lesson in LESSONS:
        texts[lesson] = "".join(c.source for c in cells(lesson) if c.cell_type == "markdown")
    for path, text in texts.items():
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
            assert (path.parent / target).exists(), (path.name, target)


@pytest.mark.parametrize(
    ("quota", "hubs_limit", "cores"),
    [
        (None, "", 48),
        ("max 100000", "", 48),
        ("100000 100000", "", 1),
        ("20000 100000", "", 1),
        ("300000 100000", "8", 3),
        (None, "1.0", 1),
    ],
)
def test_a_container_counts_only_its_own_cores(quota, hubs_limit, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 48)
    monkeypatch.setenv("CPU_LIMIT", hubs_limit)
    if quota:
        (tmp_path / "cpu.max").write_text(quota)
    assert usable_cores(tmp_path / "cpu.max") == cores
