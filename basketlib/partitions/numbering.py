"""Pieces are read twice: once to learn the items, and once to number them all alike."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.errors import BasketError
from basketlib._base.labels import encode
from basketlib._base.tables import ASK_DECIMAL, basket_numbers, is_net_purchase, without_unused
from basketlib.baskets import Baskets
from basketlib.partitions.pieces import Piece
from basketlib.reading.refunds import cancellations


class Part(Baskets):
    def __sizeof__(self) -> int:
        return self.rows.nbytes + self.codes.nbytes  # Dask goes by this to decide what to spill.


class Survey(NamedTuple):
    name: str
    cells: Counter  # Each spelling of an item, and its lines.
    whole_keys: list[bool]  # Which of the basket's columns hold whole numbers.
    extras: list[str]  # The columns that it needs besides the keys and the item.
    has_refunds: bool
    is_ambiguous: bool
    customer: str | None


def survey(piece: Piece) -> Survey:
    codes, cells = values.distinct(piece.items)
    counts: Counter = Counter()
    for cell, count in zip(cells.tolist(), np.bincount(codes).tolist(), strict=False):
        counts[cell] += count
    whole = [key.cat.categories.dtype.kind == "i" or key.isna().all() for key in piece.keys]
    refunds = any((each < 0).any() for each in piece.readings)
    extras, is_ambiguous = list(_extras(piece)), len(piece.readings) > 1
    return Survey(piece.name, +counts, whole, extras, refunds, is_ambiguous, piece.customer)


def _extras(piece: Piece) -> dict[str, np.ndarray]:
    marks = {f"mark {i}": mark for i, mark in enumerate(piece.marks)}
    return marks | {"amount": piece.readings[0]} if piece.readings else marks


class Numbering:
    """How the pieces with these surveys are numbered."""

    def __init__(self, surveys: list[Survey]) -> None:
        cells: Counter = Counter()
        has_refunds = any(each.has_refunds for each in surveys)
        for each in surveys:
            cells.update(each.cells)
            if each.extras != surveys[0].extras:
                names = f"{each.name} and {surveys[0].name}"
                raise BasketError(f"{names} differ in their quantity or status columns.")
            if each.is_ambiguous and has_refunds:
                raise BasketError(f"In {each.name}, quantities read in two ways. ", ASK_DECIMAL)
        spelled = values.spellings(pd.Index(cells, dtype=object), np.array(list(cells.values())))
        codes, self.items = encode(pd.Series(spelled, dtype=object))
        self.code_of, self.n_lines = dict(zip(cells, codes.tolist(), strict=True)), cells.total()

        whole = np.all([each.whole_keys for each in surveys], axis=0)
        kinds = {f"key {i}": "int64" if each else "string[pyarrow]" for i, each in enumerate(whole)}
        self.keys = list(kinds)
        kinds["item"] = "int32"
        kinds |= {name: "float64" if name == "amount" else "int8" for name in surveys[0].extras}
        self.empty = pd.DataFrame(columns=list(kinds)).astype(kinds)

    def lines(self, piece: Piece) -> pd.DataFrame:
        """The piece as a table with the columns of `empty`."""
        table = {}
        for name, key in zip(self.keys, piece.keys, strict=True):
            found = key.cat.categories
            if self.empty[name].dtype.kind != "i":
                found = pd.Index(values.tidy_all(found.tolist())[1], dtype=self.empty[name].dtype)
            table[name] = found.append(pd.Index([0]).astype(found.dtype)).array.take(key.cat.codes)
        codes, cells = values.distinct(piece.items)
        table["item"] = np.array([self.code_of.get(cell, -1) for cell in cells.tolist()])[codes]
        lines = pd.DataFrame(table | _extras(piece), copy=False).astype(self.empty.dtypes)
        has_key = np.all([key.notna() for key in piece.keys], axis=0)
        return lines if has_key.all() else lines[has_key]

    def part(self, lines: pd.DataFrame) -> Part:
        """Such a table, once it holds whole baskets, as those baskets."""
        rows, ids = basket_numbers([lines[key] for key in self.keys])
        codes = lines["item"].to_numpy()
        marks = [lines[name].to_numpy() for name in lines if name.startswith("mark")]
        bought = (codes >= 0) & ~cancellations(marks, rows)
        if "amount" in lines:
            bought &= is_net_purchase(rows, codes, np.where(bought, lines["amount"], 0))
        rows, ids = without_unused(rows[bought], pd.RangeIndex(len(ids)))
        return Part(rows=rows, codes=codes[bought], ids=pd.RangeIndex(len(ids)), items=self.items)
