"""Reading students' ids from a roster: a list, a CSV file or a spreadsheet."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

import chardet
import pandas as pd
from python_calamine import CalamineError

# Headings of a column of ids, the likeliest first, in lower case with only their letters kept.
HEADINGS = [
    *("studentid", "studentnumber", "studentno", "idnumber", "sisuserid", "id", "userid"),
    *("username", "login", "email", "emailaddress", "student", "students", "name", "names"),
]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
SPREADSHEETS = {".xlsx", ".xlsm", ".xls", ".ods"}
# An id names a folder and a file, on any system.
SAFE = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d|shop)$)\w[\w .,@+'’-]{0,79}(?<![ .])", re.I)


class RosterError(Exception):
    """The roster cannot be used, and this says what to change."""


def read_roster(path: Path, column: str | None = None) -> list[str]:
    rows = [[cell.strip() for cell in row] for row in _rows(path)]
    rows = [row for row in rows if any(row)]
    if not rows:
        raise RosterError(f"{path.name} is empty. List the students' ids, one on each line.")
    place, has_heading = _find_ids(rows, column)
    body = rows[1:] if has_heading else rows
    ids = [row[place] if place < len(row) else "" for row in body]
    if not ids:
        raise RosterError(f"{path.name} has a heading, but no students.")
    for student, row in zip(ids, body, strict=True):
        if not student:
            raise RosterError(f"The row {row} has no id. Fill it in, delete it, or use --column.")
        if re.fullmatch(r"[\d.,]+E\+\d+", student):
            raise RosterError(f"A spreadsheet has rounded an id to {student}. Save ids as text.")
        if not SAFE.fullmatch(student):
            raise RosterError(f"{student!r} cannot name a folder. Use ids such as s001.")
    if twice := [name for name, n in Counter(map(str.casefold, ids)).items() if n > 1]:
        raise RosterError(f"Listed more than once: {', '.join(twice)}. Each needs their own id.")
    return ids


def _rows(path: Path) -> list[list[str]]:
    if path.suffix.lower() in SPREADSHEETS:
        try:
            sheet = pd.read_excel(path, header=None, dtype=str, na_filter=False, engine="calamine")
        except CalamineError:
            raise RosterError(f"{path.name} does not open as a spreadsheet.") from None
        return sheet.to_numpy().tolist()
    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    if found["encoding"] is None or "\0" in (text := data.decode(found["encoding"], "replace")):
        raise RosterError(f"{path.name} is not a list of ids. Save it as CSV or as .xlsx.")
    text = re.sub(r"\Asep=.\s*", "", text).strip("\r\n")
    separator = max(",;\t", key=next(iter(text.splitlines()), "").count)
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    except csv.Error as error:
        raise RosterError(f"{path.name} is not well-formed CSV: {error}.") from None


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _find_ids(rows: list[list[str]], column: str | None) -> tuple[int, bool]:
    """Which column holds the ids, and whether the first row is a heading."""
    first = [_letters(cell) for cell in rows[0]]
    for heading in [_letters(column)] if column else HEADINGS:
        if heading in first:
            return first.index(heading), True
    if column or any(any(row[1:]) for row in rows):
        raise RosterError(
            f"Which column holds the ids? The first row is {rows[0]}. "
            "Name one with --column, adding a row of headings if there is none."
        )
    # A lone column's heading is the one line without a digit.
    has_digit = [bool(re.search(r"\d", row[0])) for row in rows]
    return 0, len(rows) > 1 and not has_digit[0] and all(has_digit[1:])
