"""Finding the lessons, and the parts of them that tests look at."""

from pathlib import Path

import nbformat

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"))


def cells(path):
    return nbformat.read(path, as_version=4).cells
