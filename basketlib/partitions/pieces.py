"""A folder of files, or a Dask DataFrame, as tasks that each read a piece of the lines."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from basketlib._base import tables, values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, listing
from basketlib.reading import refunds
from basketlib.reading.columns import choose_columns, read_columns
from basketlib.reading.files import open_file
from basketlib.reading.headers import find_header
from basketlib.reading.layouts import choose_sheet
from basketlib.reading.lines import basket_labels
from basketlib.reading.options import Options
from basketlib.reading.sheets import ParquetSheet, Sheet, TableSheet

PARQUET, TEXT = (".parquet", ".parq", ".pq"), (".csv", ".tsv", ".txt", ".gz")


class Piece(NamedTuple):
    name: str
    keys: list[pd.Series]
    items: pd.Series
    marks: list[np.ndarray]  # What each status column says of each line.
    readings: list[np.ndarray]  # The ways to read the quantities, if there are any.
    customer: str | None  # The name of a column of customers, which is not read.


def pieces(source: Any, options: Options, lines: int) -> list:
    """A Parquet file is read in pieces of about so many lines, and any other file whole."""
    import dask.dataframe as dd
    from dask import delayed

    def task(name: str, open_as: Callable, what: Any) -> Any:
        return delayed(partial(_read, name, open_as, options))(what)

    if isinstance(source, dd.DataFrame):
        parts = source.to_delayed()
        return [task(f"partition {i}", TableSheet, part) for i, part in enumerate(parts)]
    tasks = []
    for path in map(str, _files(source)):
        if path.lower().endswith(PARQUET):
            with _naming(path):
                stretches = ParquetSheet.stretches(path, lines)
            tasks += [task(path, partial(ParquetSheet, groups=each), path) for each in stretches]
        else:
            tasks.append(task(path, partial(_open_text, options), path))
    return tasks


def _files(source: Any) -> list[Path]:
    if not isinstance(source, str | os.PathLike):
        raise BasketError(f"Expected a folder or a Dask DataFrame, not a {type(source).__name__}.")
    if (root := Path(source).resolve()).is_file():
        return [root]
    files = []
    for path in sorted(root.rglob("*")):
        is_hidden = any(name[0] in "._" for name in path.relative_to(root).parts)
        if path.is_file() and not is_hidden and path.suffix.lower() != ".md":
            files.append(path)
    if others := [path.name for path in files if path.suffix.lower() not in PARQUET + TEXT]:
        raise BasketError(f"{listing(others)} in {source} is not Parquet or CSV. Move it away.")
    if not files:
        raise BasketError(f"There are no Parquet or CSV files in {source}.")
    return files


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except BasketError as error:
        raise BasketError(f"In {name}: ", error.message) from None


def _open_text(options: Options, path: str) -> Sheet:
    return choose_sheet(open_file(path, options), options, Account())


def _read(name: str, open_as: Callable, options: Options, source: Any) -> Piece:
    with _naming(name):
        sheet = open_as(source)
        header = find_header(sheet.head, options)
        chosen = choose_columns(sheet, header, options)
        # Where the customer is the basket's whole key, baskets are the right unit already.
        who = [header.names[i] for i in chosen["customer"] if [i] != chosen["basket"]]
        chosen["place"] = chosen["clock"] = chosen["customer"] = []
        columns = read_columns(sheet, header, chosen, Account())
        items, keys = columns["item"][0], list(map(basket_labels, columns["basket"]))
        has_item, marks = ~values.matches(items, ""), refunds.marks(columns)
        tables.check_keys(keys, items, has_item & np.any([key.isna() for key in keys], axis=0))
        wanted = has_item
        if marks:
            wanted = has_item & ~refunds.cancellations(marks, tables.basket_numbers(keys)[0])
        readings = refunds.units(columns, wanted, options)
        return Piece(name, keys, items, marks, readings, next(iter(who), None))
