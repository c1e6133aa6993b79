"""The first pass: what each piece must tell the others before any can be numbered."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError
from basketlib.partitions.pieces import Origin, Piece, basket_rows, marks_and_units, naming
from basketlib.reading.headers import bare
from basketlib.reading.lines import item_labels, mark_of_lists
from basketlib.reading.options import Options
from basketlib.reading.sheets import HEAD
from basketlib.reading.suspects import check_not_rounded


class Survey(NamedTuple):
    origin: Origin
    by_item: list[str]
    customer: str | None
    cells: Counter  # Each spelling of an item, and its lines.
    ends: list[pd.Series]  # For each of the key's columns, its first and last label.
    rises: bool  # Whether the key is one whole number, which never falls from line to line.
    repeats: int  # The lines that are not their basket's first in this piece,
    adjacent: int  # and those of them that follow a line of the same basket.
    names: dict[str, list]  # For each role, its columns' names.
    dates: set[str]  # Those that are still text.
    has_times: bool
    statuses: dict[str, list]  # For each status column, some of its cells.
    largest: dict[str, float]  # For each column of numbers with no role,
    smallest: dict[str, float]  # where a minus may mean a refund.
    n_marks: int
    has_refunds: bool
    is_ambiguous: bool


def survey(options: Options, piece: Piece | None) -> Survey | None:
    if piece is None:
        return None
    columns, rows = piece.columns, basket_rows(piece)
    with naming(piece.origin.name):
        check_not_rounded(piece.items)
        _check_not_lists(piece, rows)
        marks, units = marks_and_units(piece, options, {})
    counts = piece.items.value_counts(sort=False)
    keyed = piece.has_key
    first, last = int(keyed.argmax()), len(rows) - 1 - int(keyed[::-1].argmax())
    rows = rows if keyed.all() else rows[keyed]
    numbers = {
        bare(each.name): np.nan_to_num(values.money(each, options.decimal)[0])
        for each in columns["numbers"]
    }
    return Survey(
        origin=piece.origin,
        by_item=piece.by_item,
        customer=piece.customer,
        cells=+Counter(dict(zip(counts.index.tolist(), counts.tolist(), strict=True))),
        ends=[_ends(key, first, last) for key in piece.keys],
        rises=len(piece.keys) == 1 and _rises(piece.keys[0], rows),
        repeats=len(rows) - int(np.count_nonzero(np.bincount(rows))),
        adjacent=int(np.count_nonzero(rows[1:] == rows[:-1])),
        names={role: [each.name for each in found] for role, found in columns.items()},
        dates=_dates_as_text(piece),
        has_times=piece.day is not None and piece.day.dtype.kind == "M",
        statuses={
            bare(each.name): each.cat.categories[:HEAD].tolist() for each in columns["status"]
        },
        largest={name: each.max() for name, each in numbers.items()},
        smallest={name: each.min() for name, each in numbers.items()},
        n_marks=len(marks),
        has_refunds=any((each < 0).any() for each in units),
        is_ambiguous=len(units) > 1,
    )


def _check_not_lists(piece: Piece, rows: np.ndarray) -> None:
    items = item_labels(piece.items.iloc[:HEAD].astype(object), Account())
    bought = piece.has_item[:HEAD]
    if mark_of_lists(items, pd.factorize(rows[:HEAD])[0], bought):
        raise BasketError(
            f"Each cell of {items.name!r} holds a list: {values.first_cell(items, bought)}. Save "
            "a line for each item, as a DataFrame's explode() does, or use read_baskets."
        )


def _ends(key: pd.Series, first: int, last: int) -> pd.Series:
    ends = key.iloc[[first, last]]
    return ends.cat.remove_unused_categories() if ends.dtype == "category" else ends


def _rises(key: pd.Series, rows: np.ndarray) -> bool:
    if not is_whole(key):
        return False
    return key.cat.categories.is_monotonic_increasing and bool((rows[1:] >= rows[:-1]).all())


def is_whole(key: pd.Series) -> bool:
    return key.dtype == "category" and key.cat.categories.dtype.kind == "i"


def _dates_as_text(piece: Piece) -> set[str]:
    if piece.day is None or piece.day.dtype.kind == "M":
        return set()
    found = [piece.day, *(key for key in piece.keys if key.name == piece.day.name)]
    return {values.as_text(cell) for each in found for cell in each.dropna().unique()}
