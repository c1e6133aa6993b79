"""From a folder of files, or a Dask DataFrame, to partitions of whole baskets.

The lines are read twice: once to learn the items, and once to number them. A shuffle then brings
each basket's lines together, and the baskets are kept in compact form for the counting to come.
"""

import os
from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from basketlib.data.baskets import Baskets
from basketlib.data.errors import BasketError, check_choice, listing
from basketlib.data.labels import encode
from basketlib.data.layouts import Purchases, basket_numbers, is_net_purchase, without_unused
from basketlib.data.partitions import Partitions, compute
from basketlib.data.staging import stage
from basketlib.sources.reading import purchases, values
from basketlib.sources.reading.account import Account
from basketlib.sources.reading.headers import find_header
from basketlib.sources.reading.lines import (
    Options,
    basket_labels,
    check_keys,
    choose_columns,
    read_columns,
)
from basketlib.sources.reading.reader import long_header
from basketlib.sources.reading.sheets import ParquetSheet, Sheet, TableSheet, open_sheet

LINES = 2_000_000  # In a part.
SUFFIXES = {".parquet", ".parq", ".pq", ".csv", ".tsv", ".txt", ".gz"}


class PartitionedBaskets(Partitions):
    """Baskets that stay on disk or on a cluster. It needs Dask: pip install "dask[dataframe]".

    It stands in for `Baskets` in `frequent_itemsets`, `association_rules`, `item_distances`,
    `build_tree` and wherever else pair counts are enough, with the same results.

    source         A folder of Parquet or CSV files, one such file, or a Dask DataFrame.
    basket, item, quantity, decimal, encoding   As in `read_baskets`, which cleans lines alike.
    whole_baskets  True promises that no basket spans two files or partitions, and saves a shuffle.
    """

    def __init__(
        self,
        source: Any,
        basket: Hashable | list[Hashable],
        item: Hashable,
        quantity: Hashable | None = None,
        *,
        whole_baskets: bool = False,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> None:
        if find_spec("dask") is None or find_spec("partd") is None:
            raise BasketError('PartitionedBaskets needs Dask. Run: pip install "dask[dataframe]"')
        from dask import delayed

        check_choice("decimal mark", decimal or ".", [".", ","])
        if basket is None or item is None:
            raise BasketError("Name the columns: basket=..., item=...")
        options = Options(basket, item, quantity, time=False, categories=False, decimal=decimal)
        pieces, readers = _pieces(source, options, encoding, split=not whole_baskets)
        surveys = compute([delayed(_survey)(*each) for each in zip(readers, pieces, strict=True)])
        plan = _plan([survey for survey in surveys if survey])
        shared = delayed(partial(Plan.numbered, plan), traverse=False)
        tasks = [
            delayed(_number)(shared, *each)
            for *each, survey in zip(readers, pieces, surveys, strict=True)
            if survey
        ]
        n_parts = 0 if whole_baskets or len(tasks) == 1 else -(-plan.n_lines // LINES)
        gather = partial(_gather, plan.keys, plan.items)
        parts, keeper = stage(tasks, plan.empty, plan.keys, n_parts, gather)
        super().__init__(parts, plan.items, keeper)
        if not (sold := self.code_counts > 0).any():
            raise BasketError("There are no purchases in these lines.")
        if not sold.all():
            self.parts, self.items = self.only(self.items[sold]).parts, self.items[sold]
            del self._tallies, self.code_counts


def _pieces(source: Any, options: Options, encoding: str | None, split: bool) -> tuple[list, list]:
    """The pieces to read, and for each a function from it to its columns."""
    import dask.dataframe as dd

    if isinstance(source, dd.DataFrame):
        sample = TableSheet(source._meta)
        chosen = _chosen(sample, options)[1]
        tables = source.iloc[:, sorted({i for each in chosen.values() for i in each})].to_delayed()
        return tables, [
            partial(_read, f"partition {i}", TableSheet, options) for i in range(len(tables))
        ]
    if not isinstance(source, str | os.PathLike):
        raise BasketError(f"Expected a folder or a Dask DataFrame, not a {type(source).__name__}.")
    root = Path(source).resolve()
    files = (
        [root]
        if root.is_file()
        else [
            path
            for path in sorted(root.rglob("*"))
            if path.is_file() and not any(part[0] in "._" for part in path.relative_to(root).parts)
        ]
    )
    if others := [
        p.name
        for p in files
        if p.suffix.lower() not in SUFFIXES and p != root and p.suffix.lower() != ".md"
    ]:
        raise BasketError(
            f"{listing(others)} in {source} is neither Parquet nor CSV. Move it away."
        )
    pieces, readers = [], []
    for path in files:
        if path.suffix.lower() in (".parquet", ".parq", ".pq"):
            opened = _named(str(path), ParquetSheet.stretches, path, LINES if split else 2**62)
            sheets: list = [partial(ParquetSheet, groups=groups) for groups in opened]
        else:
            sheets = [partial(_open_text, options, encoding)] * (path.suffix.lower() != ".md")
        pieces += [str(path)] * len(sheets)
        readers += [partial(_read, str(path), sheet, options) for sheet in sheets]
    if not pieces:
        raise BasketError(f"There are no Parquet or CSV files in {source}.")
    return pieces, readers


def _named(name: str, work: Callable, *arguments: Any) -> Any:
    try:
        return work(*arguments)
    except BasketError as error:
        raise BasketError(f"In {name}: {error}") from None


def _open_text(options: Options, encoding: str | None, path: str) -> Sheet:
    return open_sheet(path, lambda head: find_header(head, options.named)[1], encoding)[0]


def _chosen(sheet: Sheet, options: Options) -> tuple[Any, dict[str, list[int]]]:
    header = long_header(sheet, options)
    return header, choose_columns(header, options) | {"place": [], "clock": []}


class Piece(NamedTuple):
    """The lines of one file or partition."""

    name: str
    keys: list[pd.Series]
    items: pd.Series
    marks: list[np.ndarray]
    readings: list[np.ndarray]


def _read(name: str, open_as: Callable, options: Options, source: Any) -> Piece:
    def read() -> Piece:
        sheet = open_as(source)
        columns = read_columns(sheet, *_chosen(sheet, options), Account())
        items, keys = columns["item"][0], list(map(basket_labels, columns["basket"]))
        has_item, marks = ~values.matches(items, ""), purchases.marks(columns)
        rows = basket_numbers(keys)[0] if marks else np.zeros(len(items), int)
        check_keys(keys, items, has_item)
        wanted = has_item & ~purchases.cancellations(marks, rows)
        return Piece(
            name, keys, items, marks, purchases.quantities(columns, wanted, options.decimal)
        )

    return _named(name, read)


class Survey(NamedTuple):
    name: str
    shape: tuple[int, bool]  # How many status columns it has, and whether a quantity.
    cells: Counter  # Each spelling of an item, and its lines.
    whole_keys: list[bool]
    has_refunds: bool
    is_ambiguous: bool


def _survey(read: Callable, source: Any) -> Survey | None:
    piece = read(source)
    if piece.items.empty:
        return None
    codes, cells = values.distinct(piece.items)
    counts: Counter = Counter()
    for cell, count in zip(cells.tolist(), np.bincount(codes).tolist(), strict=False):
        counts[cell] += count
    whole = [key.cat.categories.dtype.kind == "i" or key.isna().all() for key in piece.keys]
    refunds = any((each < 0).any() for each in piece.readings)
    shape = len(piece.marks), bool(piece.readings)
    return Survey(piece.name, shape, +counts, whole, refunds, len(piece.readings) > 1)


class Plan(NamedTuple):
    """How every piece is to be numbered, so that they all agree."""

    items: pd.Index
    code_of: dict
    keys: list[str]
    empty: pd.DataFrame  # The columns of a numbered piece.
    n_lines: int

    def numbered(self, piece: Piece) -> pd.DataFrame:
        codes, cells = values.distinct(piece.items)
        table = {"item": np.array([self.code_of.get(cell, -1) for cell in cells.tolist()])[codes]}
        for name, key in zip(self.keys, piece.keys, strict=True):
            found = key.cat.categories
            if self.empty[name].dtype.kind != "i":
                found = pd.Index(values.tidy_all(found.tolist())[1], dtype=self.empty[name].dtype)
            table[name] = found.append(pd.Index([0]).astype(found.dtype)).array.take(key.cat.codes)
        table |= {f"mark {i}": mark for i, mark in enumerate(piece.marks)}
        table |= {"amount": piece.readings[0]} if piece.readings else {}
        lines = pd.DataFrame(table, copy=False)[self.empty.columns].astype(self.empty.dtypes)
        has_key = np.logical_and.reduce([key.notna().to_numpy() for key in piece.keys])
        return lines if has_key.all() else lines[has_key]


def _plan(surveys: list[Survey]) -> Plan:
    if not surveys:
        raise BasketError("There are no lines to read.")
    for survey in surveys:
        if survey.shape != surveys[0].shape:
            names = f"{survey.name} and {surveys[0].name}"
            raise BasketError(f"{names} differ in their quantity or status columns.")
        if survey.is_ambiguous and any(each.has_refunds for each in surveys):
            raise BasketError(
                f"In {survey.name}, quantities read in two ways. {purchases.ASK_DECIMAL}"
            )
    cells: Counter = Counter()
    for survey in surveys:
        cells.update(survey.cells)
    spelled = values.spellings(pd.Index(cells, dtype=object), np.array(list(cells.values())))
    codes, items = encode(pd.Series(spelled, dtype=object))
    whole = np.all([survey.whole_keys for survey in surveys], axis=0)
    kinds = {
        f"key {i}": "int64" if is_whole else "string[pyarrow]" for i, is_whole in enumerate(whole)
    }
    keys, (n_marks, has_amounts) = list(kinds), surveys[0].shape
    kinds |= {"item": "int32"} | {f"mark {i}": "int8" for i in range(n_marks)}
    kinds |= {"amount": "float64"} if has_amounts else {}
    empty = pd.DataFrame(columns=list(kinds)).astype(kinds)
    return Plan(items, dict(zip(cells, codes.tolist(), strict=True)), keys, empty, cells.total())


def _number(work: Callable, read: Callable, source: Any) -> Any:
    return work(read(source))


def _gather(keys: list[str], items: pd.Index, lines: pd.DataFrame) -> Baskets:
    """Numbered lines, which hold whole baskets, as `Baskets`."""
    (rows, ids), codes = basket_numbers([lines[key] for key in keys]), lines["item"].to_numpy()
    marks = [lines[name].to_numpy() for name in lines if name.startswith("mark")]
    bought = (codes >= 0) & ~purchases.cancellations(marks, rows)
    if "amount" in lines:
        bought &= is_net_purchase(rows, codes, np.where(bought, lines["amount"], 0))
    rows, ids = without_unused(rows[bought], pd.RangeIndex(len(ids)))
    return Baskets(Purchases(rows, codes[bought], pd.RangeIndex(len(ids)), items))
