"""What a cell holds, going by its looks alone: a number, a date, a word, or a list of items."""

import ast
import csv
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from basketlib._base.errors import BasketError
from basketlib._base.values import CURRENCY, MISSING, fold, tidy

Row = list[str]

BRACKETED = re.compile(r"""\s*(\[(\s*["'{].*|[^\]]*)\]|\{.*\}|\(['"].*\))\s*""", re.S)
KINDS = {
    "blank": re.compile(MISSING),
    "list": BRACKETED,
    "date": re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{1,4}\b.*|\d\d?:\d\d.*"),
    "whole": re.compile(r"\d+"),
    "number": re.compile(
        rf"(?:[-+−–( ]|{CURRENCY}){{0,3}}[.,]?\d[\d.,']*(?:[-)% ]|{CURRENCY}){{0,3}}"
    ),
    "code": re.compile(r"\S*\d\S*"),
    "word": re.compile(r".*"),
}
_fold = lru_cache(10_000)(fold)  # The first rows are looked at many times.


@lru_cache(10_000)
def kind(cell: str) -> str:
    """The first of the kinds that a folded cell fits."""
    return next(name for name, pattern in KINDS.items() if pattern.fullmatch(cell))


def usual_kind(cells: Iterable[str]) -> str:
    kinds = Counter(kind(cell) for cell in cells)
    del kinds["blank"]
    if kinds["number"]:  # Prices are whole now and then.
        kinds["number"] += kinds.pop("whole", 0)
    return max(kinds, key=kinds.__getitem__, default="blank")


def filled(rows: Iterable[Row]) -> list[Row]:
    """The rows that are not empty, folded, and without their padding."""
    folded = ([*map(_fold, row)] for row in rows)
    return [row[: max(i for i, c in enumerate(row) if c) + 1] for row in folded if any(row)]


def cells_at(i: int, rows: Iterable[Row]) -> Row:
    """A column. It is blank where a row is too short."""
    return [row[i] if i < len(row) else "" for row in rows]


def items_move(rows: Iterable[Row]) -> bool:
    """In lists, an item may stand in any place. In a table, or in a name, it keeps to one."""
    places = {(cell, i) for row in rows for i, cell in enumerate(row) if cell}
    return len(places) > len({cell for cell, _ in places})


def list_mark(cells: list[str], is_expected: bool = False) -> str | None:
    """If these cells are lists: "[", or the mark between their items. "Mug, large" is no list."""
    if usual_kind(map(fold, cells)) == "list":
        return "["
    mark = max(",;|", key=lambda mark: sum(mark in cell for cell in cells))
    is_split = any(mark in cell for cell in cells)
    is_list = is_split and (is_expected or items_move(filled(split(cell, mark) for cell in cells)))
    return mark if is_list else None


def split(cell: str, mark: str) -> list:
    """A list's items: as a row of CSV, or in brackets, as JSON, Python or a database writes it."""
    if mark != "[" or not cell.strip():
        return next(csv.reader([" ".join(cell.split())], delimiter=mark, skipinitialspace=True))
    if not BRACKETED.fullmatch(cell):
        raise BasketError(f"Among lists in brackets, this is not one: {cell:.60}")
    parts: Any = None
    for parse in (json.loads, ast.literal_eval):
        failures = ValueError, SyntaxError, TypeError, RecursionError, MemoryError
        with suppress(*failures), warnings.catch_warnings(action="ignore"):
            parts = parse(cell.strip())
            break
    if parts is None:
        return split(cell.strip()[1:-1], ";" if ";" in cell and "," not in cell else ",")
    is_flat = isinstance(parts, list | tuple | set) or parts == {}
    if not is_flat or not all(isinstance(part, str | int | float | None) for part in parts):
        raise BasketError(f"A list must hold plain names or numbers, but one is {cell:.60}")
    return [tidy(part) if isinstance(part, str) else part for part in parts]
