"""Lists, till lines and one-hot tables, each turned into numbered (basket, item) pairs."""

import re
from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from basketlib.data.errors import BasketError, unknown
from basketlib.data.labels import encode, factorize, is_blank

ONEHOT_WORDS = dict.fromkeys(["t", "true", "y", "yes"], "1") | dict.fromkeys(
    ["f", "false", "n", "no", "?", ""], "0"
)
ID_COLUMN = re.compile(
    r"(|t|.*[ _])id|index|unnamed: 0|(basket|order|invoice|receipt|transaction)[ _]?(|id|no|number)"
)


class Purchases(NamedTuple):
    """Basket `ids[rows[i]]` holds `items[columns[i]]`. Pairs come in any order and may repeat."""

    rows: np.ndarray
    columns: np.ndarray
    ids: pd.Index
    items: pd.Index
    times: pd.DatetimeIndex | None = None


def from_lists(lists: Iterable[Iterable[Hashable]]) -> Purchases:
    if isinstance(lists, pd.DataFrame):
        raise BasketError(
            "This is a table, not lists of items. For a line per item use "
            "Baskets.from_frame(table, basket=..., item=...); for a column per item, "
            "Baskets.from_onehot(table); for a basket per row, Baskets.from_lists(table.values)."
        )
    if isinstance(lists, Mapping):
        lists = pd.Series(lists, dtype=object)
    baskets = [_one_basket(basket) for basket in _one_basket(lists)]
    ids = lists.index if isinstance(lists, pd.Series) else pd.RangeIndex(len(baskets))
    rows = np.repeat(np.arange(len(baskets)), [len(basket) for basket in baskets])
    columns, items = encode(pd.Series(list(chain.from_iterable(baskets)), dtype=object))
    if items.inferred_type == "boolean":
        raise BasketError("These rows hold True and False. Use Baskets.from_onehot(table).")
    return Purchases(rows[columns >= 0], columns[columns >= 0], ids, items)


def _one_basket(basket: Any) -> list[Any]:
    if type(basket) is list:
        return basket
    if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
        raise BasketError(
            f"Expected a list of items, but found {basket!r:.60}. Write "
            'Baskets.from_lists([["tea", "jam"], ["tea"]]), or split text first: '
            'Baskets.from_lists(line.split(",") for line in lines).'
        )
    return list(basket)


def from_frame(
    frame: pd.DataFrame,
    basket: Hashable | list[Hashable],
    item: Hashable,
    quantity: Hashable | None,
    time: Hashable | None,
) -> Purchases:
    frame = as_frame(frame)
    names = list(basket) if isinstance(basket, list | tuple) else [basket]
    if not names or item in names:
        raise BasketError("basket= and item= must name different columns.")
    keys = [_column(frame, name) for name in names]
    with ThreadPoolExecutor(1) as pool:  # Numbering the two columns is most of the work.
        encoded = pool.submit(encode, _column(frame, item))
        rows, ids = basket_numbers(keys)
        columns, items = encoded.result()
    lines: Any = slice(None)

    bought = columns >= 0
    if (strays := np.flatnonzero(bought & (rows < 0))).size:
        raise BasketError(
            f"{len(strays):,} line(s) have an item but no {' or '.join(map(str, names))}; the "
            f"first is row {frame.index[strays[0]]}. Fill them in, or drop them."
        )
    if quantity is not None:
        amounts = _amounts(_column(frame, quantity), bought)
        bought &= is_net_purchase(rows, columns, amounts)
    if not bought.all():
        lines = np.flatnonzero(bought)
        rows, ids = without_unused(rows[lines], ids)
        columns, items = without_unused(columns[lines], items)
    if time is None:
        return Purchases(rows, columns, ids, items)
    times = _times(_column(frame, time).iloc[lines]).groupby(rows).min()
    return Purchases(rows, columns, ids, items, pd.DatetimeIndex(times))


def without_unused(codes: np.ndarray, labels: pd.Index) -> tuple[np.ndarray, pd.Index]:
    used = np.zeros(len(labels), bool)
    used[codes] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[codes], labels[used]


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas table, from any that speaks Arrow, such as Polars'."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series) or not hasattr(table, "__arrow_c_stream__"):
        raise BasketError(
            f"Expected a pandas, Polars or Arrow table, not a {type(table).__name__}. "
            "For lists of items, use Baskets.from_lists."
        )
    import pyarrow

    return pyarrow.table(table).to_pandas(integer_object_nulls=True, ignore_metadata=True)


def _column(frame: pd.DataFrame, name: Hashable) -> pd.Series:
    if not isinstance(name, Hashable) or name not in frame.columns:
        raise unknown("column", name, frame.columns)
    if isinstance(frame[name], pd.DataFrame):
        raise BasketError(f"Several columns are called {name!r}. Rename all but one.")
    return frame[name]


def basket_numbers(keys: list[pd.Series]) -> tuple[np.ndarray, pd.Index]:
    """Number the baskets as they first appear. A line with a blank in its key gets -1."""
    rows, ids = _numbers(keys[0])
    if len(keys) == 1:
        return rows, ids
    blank = rows < 0
    for key in keys[1:]:
        codes, found = _numbers(key)
        blank |= codes < 0
        rows = factorize(rows * np.int64(len(found) + 1) + codes)[0]
    first = np.flatnonzero(~pd.Series(rows).duplicated())
    return np.where(blank, -1, rows), pd.MultiIndex.from_arrays([key.iloc[first] for key in keys])


def _numbers(key: pd.Series) -> tuple[np.ndarray, pd.Index]:
    if isinstance(key.dtype, np.dtype) and key.dtype.kind in "iu":
        # A till writes a basket's lines together, so only the first of each run needs a look-up.
        values = key.to_numpy()
        if np.count_nonzero(changes := values[1:] != values[:-1]) < len(values) // 2:
            heads = np.append(0, np.flatnonzero(changes) + 1)
            codes, found = factorize(values[heads])
            rows = np.repeat(codes.astype(np.int32), np.diff(heads, append=len(values)))
            return rows, found.rename(key.name)
    codes, found = factorize(key)
    if (blank := is_blank(found)).any():
        codes[np.append(blank, True)[codes]] = -1
    return codes, found.rename(key.name)


def _amounts(column: pd.Series, needed: np.ndarray) -> np.ndarray:
    amounts = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if (bad := np.flatnonzero(needed & np.isnan(amounts))).size:
        raise BasketError(
            f"Column {column.name!r} must hold a number on every line with an item, but row "
            f"{column.index[bad[0]]} has {column.iloc[bad[:1]].tolist()[0]!r}."
        )
    return np.where(needed, amounts, 0)


def is_net_purchase(rows: np.ndarray, columns: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """A refund cancels a purchase of the same item in the same basket, and nothing else."""
    bought = amounts > 0
    has_refund = np.zeros(rows.max(initial=0) + 2, bool)
    has_refund[rows[amounts < 0]] = True
    at = np.flatnonzero(has_refund[rows] & (columns >= 0))
    pairs = factorize(rows[at].astype(np.int64) << 32 | columns[at])[0]
    # Weights such as 0.1 + 0.2 - 0.3 leave a crumb of rounding, which is no purchase.
    net, gross = np.bincount(pairs, amounts[at]), np.bincount(pairs, abs(amounts[at]))
    bought[at] = (net > 1e-12 * gross)[pairs]
    return bought


def _times(column: pd.Series) -> pd.Series:
    try:
        if column.dtype.kind not in "iuf":
            return pd.to_datetime(column, format="ISO8601")
    except ValueError:
        pass
    raise BasketError(
        f"Column {column.name!r} must hold dates, or text such as 2024-01-31. Other spellings can "
        "be read in two ways, so convert them first with pandas.to_datetime(..., format=...)."
    )


def from_onehot(frame: pd.DataFrame) -> Purchases:
    frame = as_frame(frame)
    ids, names, rows = frame.index, [], [np.empty(0, int)]
    for name, column in frame.items():
        if _is_id(column):
            ids = pd.Index(column)
        else:
            names.append(name)
            rows.append(np.flatnonzero(_is_ticked(column)))
    codes, items = encode(pd.Series(names, dtype=object))
    columns = np.repeat(codes, [len(each) for each in rows[1:]])
    if (columns < 0).any():
        raise BasketError("A column with purchases in it has no name. Name it, or drop it.")
    return Purchases(np.concatenate(rows), columns, ids, items)


def _is_id(column: pd.Series) -> bool:
    named_so = ID_COLUMN.fullmatch(str(column.name).strip().casefold())
    return bool(named_so) and column.dtype.kind != "b" and column.is_unique


def _is_ticked(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":
        return column.fillna(column.dtype.type(0)).to_numpy() > 0
    codes, found = pd.factorize(column)
    words = [str(cell).strip().casefold() for cell in found]
    amounts = pd.to_numeric([ONEHOT_WORDS.get(word, word) for word in words], errors="coerce")
    if np.isnan(amounts).any():
        raise BasketError(
            f"Column {column.name!r} holds {found[np.isnan(amounts)][0]!r}, which is neither an "
            f"amount nor yes or no. If it names the baskets, pass table.set_index({column.name!r})."
            " For a line per item, use Baskets.from_frame."
        )
    return np.append(amounts > 0, False)[codes]
