"""Writing files: whole or not at all, and safe for a spreadsheet to open."""

import csv
import math
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd

from basketlib._base.errors import BasketError

FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# What XML cannot hold, and text that would be taken for Excel's way of spelling that: _x0001_.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
SHEET_ROWS = 2**20


@contextmanager
def replacing(path: str | PathLike, encoding: str | None = "utf-8") -> Iterator[IO]:
    """A file that takes the place of `path` only once it is complete. No encoding: bytes."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    mode, newline = ("x", "") if encoding else ("xb", None)
    try:
        with draft.open(mode, encoding=encoding, newline=newline) as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(parts: Iterable[pd.DataFrame], path: str | PathLike) -> None:
    """Write the parts of one table. Text that would run as a formula gets an apostrophe."""
    with replacing(path, "utf-8-sig") as file:
        for number, part in enumerate(parts):
            texts = {name: part[name].map(_inert) for name in part if part[name].dtype.kind == "O"}
            part = part.assign(**texts)
            part.to_csv(file, index=False, header=number == 0, quoting=csv.QUOTE_NONNUMERIC)


def write_workbook(sheets: Mapping[str, pd.DataFrame], file: IO[bytes]) -> None:
    """A sheet for each table. Numbers stay numbers, and text is never a formula."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        if len(table) >= SHEET_ROWS:
            raise BasketError(f"A sheet cannot hold {len(table):,} {name}. Write CSV files.")
        sheet = book.create_sheet(name)
        for column, title in enumerate(table, 1):
            values = table[title].tolist()
            for row, value in enumerate([title, *values], 1):
                _fill(sheet.cell(row, column), value)
            head = sheet.cell(1, column)
            head.font = Font(bold=True)
            longest = max((len(value) for value in values if isinstance(value, str)), default=8)
            width = min(max(longest, len(title)), 60)
            sheet.column_dimensions[head.column_letter].width = width + 4
        sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    book.save(file)


def _fill(cell: Any, value: Any) -> None:
    if isinstance(value, float):
        cell.value = value if math.isfinite(value) else None
        cell.number_format = "#,##0.00" if abs(value) >= 1 else "General"
    elif isinstance(value, int):
        cell.value = value
    elif value != "":
        cell.value = UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        cell.data_type, cell.number_format = "s", "@"


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
