"""Set up whatever is missing, then open the course, publish it or run its checks.

Run it with no arguments to list its tasks.
"""

import hashlib
import os
import platform
import signal
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

# An old Python must get as far as this message, so the file keeps to the syntax of 3.6.
PYTHONS, WHERE = ["3.13", "3.14", "3.15"], ""
if (sys.platform, platform.machine()) == ("darwin", "x86_64"):  # Numba has no later wheels there.
    PYTHONS, WHERE = PYTHONS[:1], " on an Intel Mac"
DOWNLOADS = "https://www.python.org/downloads/"
if "{}.{}".format(*sys.version_info) not in PYTHONS:
    span = f"{PYTHONS[0]} to {PYTHONS[-1]}" if len(PYTHONS) > 1 else PYTHONS[0]
    sys.exit(
        f"The course needs Python {span}{WHERE}, and this is "
        f"{platform.python_version()}. Get {PYTHONS[-1]} from {DOWNLOADS} and run:\n"
        f"    {'py -' if os.name == 'nt' else 'python'}{PYTHONS[-1]} {' '.join(sys.argv)}"
    )

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

BASE, SITE, CHECKERS = "requirements.txt", ".ci/site.txt", ".ci/requirements.txt"


class Task(NamedTuple):
    arguments: str
    purpose: str
    needs: str  # A folder. The student edition lacks most of them, and so offers fewer tasks.
    pins: list[str]
    commands: list[str]


# fmt: off
TASKS = {
    "course": Task("", "open lesson 00 in JupyterLab",
                   "notebooks", [BASE], ["jupyterlab"]),
    "site": Task("[FOLDER]", "build a site whose labs move with no kernel",
                 "docs/publishing", [BASE, SITE], ["publishing site"]),
    "slides": Task("[FOLDER]", "build slides for lessons 01 to 07",
                   "docs/publishing", [BASE, SITE], ["publishing slides"]),
    "students": Task("[FOLDER]", "make an edition with no solutions or answers",
                     "docs/publishing", [BASE], ["publishing students"]),
    "deal": Task("ROSTER FOLDER", "deal each student an assignment",
                 "notebooks/assignment", [BASE], ["notebooks.assignment.deal"]),
    "mark": Task("FOLDER", "mark a folder of submissions",
                 "notebooks/assignment", [BASE], ["notebooks.assignment.mark"]),
    "test": Task("", "run the tests, and every lesson under nbval",
                 "tests", [BASE, SITE], ["pytest"]),
    "browser": Task("", "drive the widgets, the site and the slides in Chromium",
                    "tests", [BASE, SITE, CHECKERS], ["pytest -m browser"]),
    "lint": Task("", "run ruff and mypy",
                 "tests", [BASE, SITE, CHECKERS], ["ruff check", "ruff format --check", "mypy"]),
}
# fmt: on


def output(*call: object) -> str:
    """What a program prints, or nothing if it fails or is not there."""
    try:
        return subprocess.check_output(list(map(str, call)), stderr=subprocess.DEVNULL, text=True)
    except (OSError, subprocess.CalledProcessError):
        return ""


def environments_python() -> str:
    """The version of the Python in .venv, if it runs, and keeps its packages in there."""
    program = "import sys; sys.prefix == sys.base_prefix or print('%d.%d' % sys.version_info[:2])"
    return output(PYTHON, "-I", "-c", program).strip()


def find_pip() -> list[str]:
    """This Python's pip, if it can install elsewhere; or else one inside .venv."""
    outside = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    if output(*outside, "--version"):
        return outside
    inside = [str(PYTHON), "-m", "pip"]
    if not output(*inside, "--version"):
        output(PYTHON, "-m", "ensurepip")
    if not output(*inside, "--version"):
        sys.exit(
            "This Python has no pip (22.3 or later), and cannot make one. On Debian or Ubuntu, run "
            f"`sudo apt install python3-venv`. Elsewhere, get Python from {DOWNLOADS} "
            f"Then delete {ENVIRONMENT}, and run this again."
        )
    return inside


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def install_pins(pins: str) -> Path:
    """Install one list of pins and the package, unless just that is done. Returns the receipt."""
    recipe = [(ROOT / name).read_bytes() for name in [pins, "pyproject.toml"]]
    receipt = ENVIRONMENT / f"installed-{fingerprint(recipe, str(ROOT), environments_python())}"
    if receipt.exists():
        return receipt
    call = [*find_pip(), "install", "--quiet", "pip", "--requirement", pins, "--editable", "."]
    print(f"Installing {pins} into {ENVIRONMENT}. This happens once.", flush=True)
    begun = receipt.with_suffix(".begun")
    if begun.exists():  # pip would take a package that it left half written for a whole one.
        call += ["--force-reinstall", "--constraint", BASE]
    begun.touch()
    if subprocess.call(call, cwd=ROOT):
        sys.exit(
            "The installation failed, as pip explains above. Mend that, and run this again. "
            f"To start afresh, delete {ENVIRONMENT} first."
        )
    begun.replace(receipt)
    return receipt


def warm_up(receipt: Path) -> None:
    """Compile the kernels, unless neither the library nor the pins have changed since."""
    sources = sorted((ROOT / "basketlib").rglob("*.py"))
    state = fingerprint(receipt.name, [path.stat().st_mtime for path in sources])
    note = ENVIRONMENT / "compiled"
    if note.exists() and note.read_text() == state:
        return
    print("Compiling the library, so that no lesson has to.", flush=True)
    # If this fails the course still opens, and each kernel is compiled when it is first called.
    if subprocess.call([str(PYTHON), "-P", str(ROOT / "binder/warm_up.py")]) == 0:
        note.write_text(state)


def install(lists: list[str]) -> None:
    if environments_python() not in PYTHONS:
        if ENVIRONMENT.exists():
            print(f"{ENVIRONMENT} has no Python that will do, so it is made again.", flush=True)
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt")
    try:
        receipts = [install_pins(pins) for pins in lists]
        warm_up(receipts[0])
    except KeyboardInterrupt:
        sys.exit("Set-up was interrupted. Run this again to finish it.")


def usage(tasks: dict[str, Task]) -> str:
    lines = [f"  {f'{name} {task.arguments}':20} {task.purpose}" for name, task in tasks.items()]
    notes = "Further arguments go to the task's program. Everything is installed in .venv."
    return "\n".join(["python binder/run.py TASK", "", *lines, "", notes])


def opening() -> list[str]:
    """JupyterLab's options. A default address is printed too, as a file to open is not."""
    first = min(ROOT.glob("notebooks/[0-9][0-9]_*.ipynb")).name
    return [f"--ServerApp.root_dir={ROOT}", f"--LabApp.default_url=/lab/tree/notebooks/{first}"]


def anchored(arguments: list[str]) -> list[str]:
    """Paths made absolute, for the checks, which must run at the root to find their settings."""
    return [
        os.path.abspath(word)
        if before not in ("-k", "-m") and os.path.exists(word.partition("::")[0])
        else word
        for before, word in zip(["", *arguments], arguments, strict=False)
    ]


def main(name: str = "", *given: str) -> None:
    tasks = {name: task for name, task in TASKS.items() if (ROOT / task.needs).exists()}
    if name not in tasks:
        sys.exit(usage(tasks))
    task, extra, folder = tasks[name], list(given), Path.cwd()
    install(task.pins)
    environment = dict(os.environ, PATH=f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}")
    if name == "course":
        extra = [*opening(), *extra]
    elif task.needs == "tests":
        extra, folder = anchored(extra), ROOT
    else:
        environment["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(ROOT / "docs")])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the program that we start.
    for command in task.commands:
        # With -P, a file in the user's folder cannot stand in for a module of the same name.
        call = [str(PYTHON), "-P", "-m", *command.split(), *extra]
        status = subprocess.call(call, cwd=folder, env=environment)
        if status:
            sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
