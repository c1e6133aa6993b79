"""A basket that spans shops, days or files may be several, whose number was used again."""

import warnings
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.tables import count_several, count_varied
from basketlib.partitions.keys import DAY, Keys
from basketlib.partitions.pieces import Piece, basket_rows
from basketlib.partitions.surveys import Survey
from basketlib.reading.headers import bare
from basketlib.reading.trips import MOST_SPANNING, spanning_found

SHOP, DATE, FILE, SEVERAL = "span shop ", "span day", "span file", "several"


class Spans:
    """The columns that should not change within a basket, as codes. Below zero is unknown."""

    def __init__(self, surveys: list[Survey], keys: Keys, whole_baskets: bool) -> None:
        self._keys = keys
        self.names: dict[str, str] = {}  # What the user calls each.
        for each in surveys:
            for name in each.names["place"]:
                if name not in each.names["basket"]:
                    self.names.setdefault(SHOP + bare(name), name)
        for each in surveys:
            if each.names["days"] and not any(keys.are_dates):
                self.names.setdefault(DATE, each.names["days"][0])
        known = {bare(name) for name in keys.names}
        folders = dict.fromkeys(name for each in surveys for name in _folders(each))
        self._folders = [name for name in folders if bare(name) not in known]
        self._carried_on: set[str] = set()
        self._file_codes = {} if whole_baskets else self._number_files(surveys)
        if len({*self._file_codes.values()}) > 1:
            self.names[FILE] = "file"

    def _number_files(self, surveys: list[Survey]) -> dict[str, int]:
        """A code for each file, such that a basket is not expected under two of them."""
        is_rising = all(each.rises for each in surveys)
        for before, after in pairwise(surveys):
            last, first = self._end(before, -1), self._end(after, 0)
            if last == first and _batch(before) == _batch(after):
                if before.origin.name != after.origin.name:
                    self._carried_on.add(after.origin.name)  # The log was cut in mid-basket.
            elif is_rising:
                is_rising = before.ends[0].iloc[-1] < after.ends[0].iloc[0]
        if is_rising:  # No number comes again, so there is nothing to look for.
            return {}
        by_file = _may_start_again(surveys)
        labels = {
            each.origin.name: each.origin.name if by_file else _batch(each) for each in surveys
        }
        code_of = {label: code for code, label in enumerate(dict.fromkeys(labels.values()))}
        return {name: code_of[label] for name, label in labels.items()}

    def _end(self, survey: Survey, at: int) -> list:
        return [column[at] for column in self._keys.table(survey.ends).values()]

    def table(self, piece: Piece) -> dict[str, np.ndarray]:
        table = {name: np.full(len(piece.items), -1, np.int32) for name in self.names}
        for place in piece.columns["place"]:
            if (name := SHOP + bare(place.name)) in table:
                table[name] = _hashed(place)
        if DATE in table and piece.day is not None:
            table[DATE] = (self._keys.moments(piece.day) // DAY).clip(-1).astype(np.int32)
        if FILE in table:
            table[FILE][:] = self._file_codes[piece.origin.name]
            if piece.origin.name in self._carried_on:
                rows = basket_rows(piece)
                table[FILE][rows == rows[piece.has_key.argmax()]] = -1
        return table

    def count(self, lines: pd.DataFrame, rows: np.ndarray, sold: np.ndarray) -> Counter:
        """In a part, the baskets that span each column, and those that have several lines."""
        if not self.names:
            return Counter()
        rows = rows[sold]
        found = {name: count_varied(rows, lines[name].to_numpy()[sold]) for name in self.names}
        return Counter(found | {SEVERAL: count_several(rows)})

    def check(self, counts: Counter) -> None:
        """Ask if many baskets span a column, and warn if a few do."""
        found = {name: self._finding(name, counts[name]) for name in self.names if counts[name]}
        for name, finding in found.items():
            if counts[name] > MOST_SPANNING * counts[SEVERAL]:
                raise BasketError(finding)
        for finding in list(found.values())[:1]:
            warnings.warn(finding, stacklevel=3)

    def _finding(self, name: str, n_baskets: int) -> Message:
        keys = self._keys.names
        trust = Message(" If it really is the basket, give ", Option("trust_basket", True), ".")
        if name != FILE:
            return Message(spanning_found(n_baskets, keys, self.names[name]), trust)
        apart = Option("whole_baskets", True)
        if self._folders:
            apart = Option("basket", [*keys, *self._folders])
        found = f"In {n_baskets:,} basket(s), the lines come from several files or partitions."
        return Message(f"{found} If {listing(keys)} starts again in each, give ", apart, ".", trust)


def _may_start_again(surveys: list[Survey]) -> bool:
    """Whether each file may be a till's own log, of a shop or a day that no column names."""
    if any(each.by_item for each in surveys):
        return False
    if all(each.names["place"] and each.names["days"] for each in surveys):
        return False
    # A till writes a basket's lines together. If they are not, they may be in any file.
    repeats = sum(each.repeats for each in surveys)
    return sum(each.adjacent for each in surveys) >= 0.9 * repeats > 0


def _folders(survey: Survey) -> dict[str, str]:
    folders = survey.origin.folders
    return {name: cell for name, cell in folders.items() if name not in survey.by_item}


def _batch(survey: Survey) -> tuple:
    """What a file's path says of where and when its lines were sold."""
    return survey.origin.day, *_folders(survey).values()


def _hashed(place: pd.Series) -> np.ndarray:
    """A code for each shop, which is the same in every piece."""
    codes, cells = values.distinct(place)
    folded = np.array(values.tidy_all(cells.tolist())[1], object)
    hashes = (pd.util.hash_array(folded) >> 33).astype(np.int32)
    return np.where(folded == "", -1, hashes)[codes]
