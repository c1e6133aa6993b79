"""Run lessons and store their outputs: `python .ci/refresh_lessons.py notebooks/03*.ipynb`."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def refresh(path: Path) -> None:
    lesson = nbformat.read(path, as_version=4)
    folder = {"metadata": {"path": str(path.parent)}}
    NotebookClient(
        lesson, resources=folder, record_timing=False, store_widget_state=False
    ).execute()
    lesson.metadata.language_info = {"name": "python"}
    for cell in lesson.cells:
        for output in cell.get("outputs", []):
            # A stored widget has no kernel behind it, and would open as an error message.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(lesson, path)


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    for name in sys.argv[1:]:
        refresh(Path(name))
