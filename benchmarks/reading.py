"""From a file to baskets, and to a report: `python benchmarks/reading.py online_retail.csv.gz`."""

import gzip
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from timing import header, race, row

import basketlib as bl


def plain(path: Path) -> bl.Baskets:
    """The fastest plain way. It is told the encoding and the columns, and checks nothing."""
    lines = pd.read_csv(path, encoding="cp1252", parse_dates=["InvoiceDate"])
    return bl.Baskets.from_frame(lines, "InvoiceNo", "StockCode", "InvoiceDate", "Quantity")


def report(path: Path, folder: str, peaks: list[int]) -> None:
    call = [sys.executable, "-m", "basketlib", "report", str(path), "-q", "--item", "StockCode"]
    process = subprocess.Popen([*call, "--names", "Description", "-o", f"{folder}/report.html"])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    peaks.append(usage.ru_maxrss >> 10)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        packed, unpacked, tenfold = Path(sys.argv[1]), Path(folder, "1.csv"), Path(folder, "10.csv")
        unpacked.write_bytes(gzip.decompress(packed.read_bytes()))
        names, lines = unpacked.read_bytes().split(b"\n", 1)
        with tenfold.open("wb") as file:  # Each copy gets invoice numbers of its own.
            file.write(names)
            for copy in range(10):
                file.write((b"\n" + lines.rstrip()).replace(b"\n", b"\n%d-" % copy))
        cases = {"gzipped": packed, "unpacked": unpacked, "ten times the lines": tenfold}
        # First, since a child's peak counts the memory that its parent had at the start.
        peaks: dict[str, list[int]] = {name: [] for name in cases}
        for name, path in cases.items():
            report(path, folder, peaks[name])
        header(
            "Online Retail",
            "`read_csv` and `from_frame`, ms",
            "`read_baskets`, ms",
            "Times as long",
            "Bare `read_csv`, ms",
            "Report, ms",
            "Times `read_csv`",
            "Report, MB",
        )
        for name, path in cases.items():
            runners: dict = {
                "plain": partial(plain, path),
                "ours": partial(bl.read_baskets, path, item="StockCode"),
                "bare": partial(pd.read_csv, path, encoding="cp1252"),
                "report": partial(report, path, folder, []),
            }
            plain_ms, ours, bare, whole = race(runners, 1 if path == tenfold else 5).values()
            row(name, plain_ms, ours, ours / plain_ms, bare, whole, whole / bare, peaks[name][0])
