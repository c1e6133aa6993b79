"""`binder/run.py` from each bad start, with real pip, on a tiny project that needs no network."""

import os
import re
import shutil
import subprocess
import sys
import venv
from zipfile import ZipFile

import pytest
from lessons import ROOT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="It uses signals and links")
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
BACKEND = """
import os, pathlib, shutil, signal
def build_editable(folder, *_, **__):
    if "CTRL_C" in os.environ:
        os.killpg(0, signal.SIGINT)
    return pathlib.Path(shutil.copy("wheels/tiny-1-py3-none-any.whl", folder)).name
"""


def write_wheel(folder, name, code="", version=1):
    info, needs = f"{name}-{version}.dist-info", "Requires-Dist: jupyterlab" * (name == "tiny")
    files = {
        f"{name}.py": code,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        f"{info}/RECORD": "",
    }
    with ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name in ["basketlib", "binder", "notebooks", "wheels"]:
        (tmp_path / name).mkdir()
    shutil.copy(ROOT / "binder/run.py", tmp_path / "binder")
    for path, text in {
        "binder/warm_up.py": "print('warmed')",
        "basketlib/kernel.py": "",
        "notebooks/00_first.ipynb": "",
        "requirements.txt": "jupyterlab==1",
        "pyproject.toml": PYPROJECT,
        "backend.py": BACKEND,
    }.items():
        (tmp_path / path).write_text(text)
    for name in ["jupyterlab", "pip", "tiny"]:
        write_wheel(tmp_path / "wheels", name, "print('opened')" * (name == "jupyterlab"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def course(python=sys.executable, pretence="", task="course", **environment):
    """All that is printed. A session of its own keeps Ctrl-C from reaching pytest."""
    program = f"""import platform, runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
{pretence}
runpy.run_path("binder/run.py", run_name="__main__")"""
    call, environment = [python, "-c", program, task], os.environ | environment
    done = subprocess.run(
        call, capture_output=True, text=True, env=environment, start_new_session=True
    )
    return done.stdout + done.stderr


def test_set_up_happens_once_and_compiling_once_for_each_edit(project):
    assert re.search("Installing.*warmed.*opened", course(), re.S)
    assert course() == "opened\n"
    os.utime(project / "basketlib/kernel.py", (1e9, 1e9))
    assert re.fullmatch("Compiling.*\nwarmed\nopened\n", course())


def test_a_python_with_no_pip_makes_one_or_says_how(project):
    venv.create(project / "bare", symlinks=True)
    (project / "debian").mkdir()
    (project / "debian/ensurepip.py").write_text("raise SystemExit('ensurepip is disabled')")
    assert "apt install python3-venv" in course(project / "bare/bin/python", PYTHONPATH="debian")
    pytest.importorskip("ensurepip")
    assert "opened" in course(project / "bare/bin/python")


def test_an_interrupted_install_is_finished_and_its_damage_mended(project):
    assert "Run this again to finish it" in course(CTRL_C="1")
    [packages] = project.glob(".venv/lib/*/site-packages")
    with ZipFile(project / "wheels/jupyterlab-1-py3-none-any.whl") as wheel:
        wheel.extractall(packages)
    (packages / "jupyterlab.py").write_text("pri")
    assert "opened" in course()


def test_finishing_a_later_install_keeps_the_courses_pins(project):
    write_wheel(project / "wheels", "jupyterlab", "print('too new')", version=2)
    for name in ["docs/publishing", ".ci"]:
        (project / name).mkdir(parents=True)
    (project / ".ci/site.txt").touch()
    course()
    assert "interrupted" in course(task="site", CTRL_C="1")
    assert "Installing .ci/site.txt" in course(task="site")
    assert course() == "opened\n"


@pytest.mark.parametrize("fault", ["its Python is gone", "half made"])
def test_an_environment_that_cannot_work_is_made_again(project, fault):
    venv.create(project / ".venv", symlinks=True)
    if fault == "half made":  # Its Python runs, but would install into the system's folders.
        (project / ".venv/pyvenv.cfg").unlink()
    else:
        (project / ".venv/bin/python").unlink()
        (project / ".venv/bin/python").symlink_to(project / "removed")
    assert re.search("made again.*opened", course(), re.S)


@pytest.mark.parametrize(
    ("version", "machine", "advice"),
    [
        ((3, 9), "arm64", "3.15"),
        ((3, 12), "arm64", "3.15"),
        ((3, 16), "arm64", "3.15"),
        ((3, 15), "x86_64", "3.13"),
    ],
)
def test_a_python_that_will_not_do_is_told_which_to_get(project, version, machine, advice):
    mac = f"sys.platform, platform.machine = 'darwin', lambda: {machine!r}"
    assert f"Get {advice} from" in course(pretence=f"{mac}; sys.version_info = {version}")
    assert not (project / ".venv").exists()


def test_the_pythons_that_start_are_those_whose_wheels_are_checked():
    named = re.findall(r"Python :: (3\.\d+)", (ROOT / "pyproject.toml").read_text())
    assert re.findall(r'"(3\.\d+)"', (ROOT / "binder/run.py").read_text()) == named
