"""Pieces are read twice: once to learn the items, and once to number them all alike."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.errors import BasketError, Option
from basketlib._base.labels import encode
from basketlib._base.tables import ASK_DECIMAL, basket_numbers, net_purchases, without_unused
from basketlib.baskets import Baskets
from basketlib.partitions.keys import Keys
from basketlib.partitions.pieces import Piece, marks_and_units, naming
from basketlib.partitions.spans import Spans
from basketlib.partitions.surveys import Survey
from basketlib.reading.options import Options
from basketlib.reading.refunds import STATUSES, cancellations


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Part(Baskets):
    spanning: Counter = field(default_factory=Counter)

    def __sizeof__(self) -> int:
        return self.rows.nbytes + self.codes.nbytes  # Dask goes by this to decide what to spill.


class Numbering:
    """How the pieces with these surveys are numbered."""

    def __init__(
        self, surveys: list[Survey], options: Options, whole_baskets: bool, trust_basket: bool
    ) -> None:
        cells: Counter = Counter()
        self._has_refunds = any(each.has_refunds for each in surveys)
        for each in surveys:
            cells.update(each.cells)
            _check_alike(each, surveys[0])
            if each.is_ambiguous and self._has_refunds:
                found = f"In {each.origin.name}, quantities read in two ways. "
                raise BasketError(found, ASK_DECIMAL)
        spelled = values.spellings(pd.Index(cells, dtype=object), np.array(list(cells.values())))
        codes, self.items = encode(pd.Series(spelled, dtype=object))
        self.code_of, self.n_lines = dict(zip(cells, codes.tolist(), strict=True)), cells.total()

        self._options, self._elsewhere = options, _telling_cells(surveys)
        self._keys = Keys(surveys, options)
        self.spans = Spans([] if trust_basket else surveys, self._keys, whole_baskets)
        self.keys = list(self._keys.kinds)
        self._marks = [f"mark {i}" for i in range(surveys[0].n_marks)]
        kinds = self._keys.kinds | dict.fromkeys(["item", *self.spans.names], "int32")
        kinds |= dict.fromkeys(self._marks, "int8")
        if self._has_refunds:
            kinds["units"] = "float64"
        self.empty = pd.DataFrame(columns=list(kinds)).astype(kinds)

    def lines(self, piece: Piece) -> pd.DataFrame:
        """The piece as a table with the columns of `empty`."""
        table = self._purchases(piece) | self._keys.table(piece.keys) | self.spans.table(piece)
        lines = pd.DataFrame(table, copy=False)[self.empty.columns].astype(self.empty.dtypes)
        return lines if piece.has_key.all() else lines[piece.has_key]

    def _purchases(self, piece: Piece) -> dict[str, np.ndarray]:
        with naming(piece.origin.name):
            marks, units = marks_and_units(piece, self._options, self._elsewhere)
        known = [self.code_of.get(cell, -1) for cell in piece.items.cat.categories.tolist()]
        items = np.array(known, np.int32)[piece.items.cat.codes]
        items[units[0] == 0] = -1  # So units need travel only if some are below zero.
        table = {"item": items} | dict(zip(self._marks, marks, strict=True))
        return table | {"units": units[0]} if self._has_refunds else table

    def part(self, lines: pd.DataFrame) -> Part:
        """Such a table, once it holds whole baskets, as those baskets."""
        rows, ids = basket_numbers([lines[key] for key in self.keys])
        codes = lines["item"].to_numpy()
        cancelled = cancellations([lines[name].to_numpy() for name in self._marks], rows)
        bought = sold = (codes >= 0) & ~cancelled
        if self._has_refunds:
            units = lines["units"].to_numpy()
            standing = (codes >= 0) & (~cancelled | (units < 0))
            bought = net_purchases([], [units], rows, codes, standing)
            sold = bought & (units > 0)
        spanning = self.spans.count(lines, rows, sold)
        rows, ids = without_unused(rows[bought], pd.RangeIndex(len(ids)))
        ids = pd.RangeIndex(len(ids))
        return Part(rows=rows, codes=codes[bought], ids=ids, items=self.items, spanning=spanning)


def _check_alike(one: Survey, other: Survey) -> None:
    """A file with no quantity or status may have lost its refunds, or call the column otherwise."""
    for option, roles in {"quantity": ["quantity"], "status": STATUSES}.items():
        if any(len(one.names[role]) != len(other.names[role]) for role in roles):
            raise BasketError(
                f"{one.origin.name} and {other.origin.name} differ in their {option} columns. "
                "Make them alike, or give ",
                Option(option, False),
                " to ignore those columns.",
            )


def _telling_cells(surveys: list[Survey]) -> dict[str, list]:
    """By column, the cells that can change the meaning of others in a piece that lacks them."""
    cells: dict[str, set] = {}
    signed = {name for each in surveys for name, least in each.smallest.items() if least < 0}
    for each in surveys:
        for name, statuses in each.statuses.items():
            cells.setdefault(name, set()).update(statuses)
    for name in signed:
        cells[name] = {max(each.largest.get(name, 0) for each in surveys)}
    return {name: list(found) for name, found in cells.items()}
