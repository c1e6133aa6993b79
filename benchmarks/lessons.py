"""Each lesson's time from a cold kernel, and that kernel's peak memory. Linux only."""

import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from timing import header, row

FOLDER = Path(__file__).parent.parent / "notebooks"
PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"

if __name__ == "__main__":
    header("Lesson", "Seconds", "Peak MB")
    for path in [Path(name) for name in sys.argv[1:]] or sorted(FOLDER.glob("*.ipynb")):
        lesson = nbformat.read(path, as_version=4)
        lesson.cells.append(nbformat.v4.new_code_cell(PEAK))
        start = time.perf_counter()
        NotebookClient(lesson, resources={"metadata": {"path": str(FOLDER)}}).execute()
        row(path.name[:2], time.perf_counter() - start, int(lesson.cells[-1].outputs[0].text) >> 10)
