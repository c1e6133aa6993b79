"""Baskets' keys in one form for the whole log, however each file stores them."""

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.errors import BasketError, Option
from basketlib._base.values import TEXT
from basketlib.partitions.surveys import Survey, is_whole
from basketlib.reading.options import Options

DAY = 86_400_000_000  # In microseconds.


class Keys:
    """Each column of the key travels as whole numbers if every piece allows, or else as text."""

    def __init__(self, surveys: list[Survey], options: Options) -> None:
        first = surveys[0]
        self.names = first.names["basket"]
        self.are_dates = _among(first, "days")
        self.are_places = _among(first, "place")
        for each in surveys:
            if _among(each, "days") != self.are_dates:
                names = f"{each.origin.name} and {first.origin.name}"
                found = f"{names} differ in which column holds dates. Give "
                raise BasketError(found, Option("time", ...), ".")
        are_whole = np.all([[is_whole(key) for key in each.ends] for each in surveys], axis=0)
        are_numbers = are_whole | self.are_dates
        self.kinds = {f"key {i}": "int64" if each else TEXT for i, each in enumerate(are_numbers)}
        self._moment_of = _read_dates(surveys, options, is_key=any(self.are_dates))

    def table(self, keys: list[pd.Series]) -> dict:
        """A piece's keys as columns of these `kinds`. A blank becomes any value at all."""
        table = {}
        for i, (name, kind) in enumerate(self.kinds.items()):
            if self.are_dates[i]:
                table[name] = self.moments(keys[i])
                continue
            labels = keys[i].cat.categories
            if kind == TEXT:
                spelled, folded = values.tidy_all(labels.tolist())
                labels = pd.Index(folded if self.are_places[i] else spelled, dtype=TEXT)
            table[name] = labels.array.take(keys[i].cat.codes.to_numpy())
        return table

    def moments(self, dates: pd.Series) -> np.ndarray:
        """Times or their text, as microseconds since 1970. A blank is below zero."""
        if dates.dtype.kind == "M":
            return dates.to_numpy("M8[us]").view(np.int64)
        known = [self._moment_of.get(values.as_text(cell), -1) for cell in dates.cat.categories]
        return np.array([*known, -1])[dates.cat.codes]


def _among(survey: Survey, role: str) -> list[bool]:
    """Which of the key's columns have this role too."""
    return [name in survey.names[role] for name in survey.names["basket"]]


def _read_dates(surveys: list[Survey], options: Options, is_key: bool) -> dict[str, int]:
    """The dates that are still text, read together: 13/02/2024 settles 01/02/2024."""
    texts = sorted(set().union(*(each.dates for each in surveys)))
    if not texts:
        return {}
    name = next(each.names["days"][0] for each in surveys if each.dates)
    column = pd.Series(texts, range(1, len(texts) + 1), name=name)
    try:
        times = values.times(column, options.dayfirst)
    except BasketError as error:
        must_match_times = is_key and any(each.has_times for each in surveys)
        if options.time or (must_match_times and error.options):
            raise BasketError("Among the log's dates, in order: ", error.message) from None
        times = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
        times = times.dt.tz_localize(None)
    # However they are read, different dates differ. Each gets a day that no sale can have.
    stand_ins = (1_000_000 + np.arange(len(texts))) * DAY
    moments = np.where(times.isna(), stand_ins, times.to_numpy("M8[us]").view(np.int64))
    return dict(zip(texts, moments.tolist(), strict=True))
