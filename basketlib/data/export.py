"""Tables as files that a spreadsheet opens safely."""

import csv
import re
from collections.abc import Iterable
from os import PathLike
from typing import Any

import pandas as pd

FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def write_csv(parts: Iterable[pd.DataFrame], path: str | PathLike) -> None:
    """Write the parts of one table. Text that would run as a formula gets an apostrophe."""
    with open(path, "w", encoding="utf-8-sig", newline="") as file:
        for number, part in enumerate(parts):
            texts = {name: part[name].map(_inert) for name in part if part[name].dtype.kind == "O"}
            part = part.assign(**texts)
            part.to_csv(file, index=False, header=number == 0, quoting=csv.QUOTE_NONNUMERIC)


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
