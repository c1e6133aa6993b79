"""Item labels and the whole-number codes that stand for them."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from basketlib._base.errors import BasketError, listing, unknown

# One item, or several.
Items = Hashable | Iterable[Hashable]


def encode(values: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each value's position among the distinct labels, and those labels. Blanks get -1.

    Labels are sorted, so that no result depends on the order in which lines were read.
    """
    try:
        codes, found = factorize(values)
    except TypeError:
        raise BasketError(
            "An item must be a name or a number, not a list. "
            "If each row holds a whole basket, use Baskets.from_lists(rows)."
        ) from None
    if found.dtype.kind in "iu":
        found = pd.Index(found.to_numpy(found.dtype.type))
        order = found.argsort()
    elif isinstance(found.dtype, pd.StringDtype):
        order = found.argsort()
        order = order[~is_blank(found)[order]]
    else:
        labels = [_plain(label) for label in found.tolist()]
        kept = np.flatnonzero(~is_blank(found)).tolist()
        order = np.array(sorted(kept, key=lambda i: _sort_key(labels[i])), dtype=int)
        found = pd.Index(labels, dtype=object, tupleize_cols=False)
    position = np.full(len(found) + 1, -1, np.int32)  # The spare last place serves code -1.
    position[order] = np.arange(len(order))
    return position.take(codes), _narrowed(found[order])


def factorize(values: pd.Series | np.ndarray) -> tuple[np.ndarray, pd.Index]:
    """Number the values as they first appear. Missing ones get -1."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iufO":
        # Left alone, pandas makes room for every line to differ, and takes three times as long.
        codes, found = pd.factorize(np.asarray(values), size_hint=min(len(values), 30_000) + 1)
        return codes, pd.Index(found, dtype=found.dtype, tupleize_cols=False)
    return pd.factorize(values)


def adder(groups: np.ndarray, weights: Any = 1.0, n_groups: int = 0) -> Any:
    """A sparse matrix such that `adder(groups) @ table` adds up the rows of each group, but -1."""
    from scipy.sparse import csr_array

    rows, weights = np.flatnonzero(groups >= 0), np.broadcast_to(weights, len(groups))
    shape = max(n_groups, groups.max(initial=0) + 1), len(groups)
    return csr_array((weights[rows], (groups[rows], rows)), shape)


def is_blank(labels: pd.Index) -> np.ndarray:
    """Which labels are empty text, or only spaces."""
    if isinstance(labels.dtype, pd.StringDtype):
        return np.asarray(labels.str.strip() == "", bool)
    if labels.dtype.kind != "O":
        return np.zeros(len(labels), bool)
    return np.array([isinstance(each, str) and not each.strip() for each in labels], bool)


def _plain(label: Any) -> Any:
    # Padding a column of ids with NaN turns 101 into 101.0.
    if isinstance(label, np.number | np.str_):
        label = label.item()
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _sort_key(label: Any) -> tuple[int, Any]:
    return (0, label) if isinstance(label, Real) else (1, str(label))


def _narrowed(labels: pd.Index) -> pd.Index:
    is_uniform = labels.inferred_type in ("string", "integer")
    return (labels.infer_objects() if is_uniform else labels).rename("item")


def as_list(items: Items) -> list[Hashable]:
    """A string is one item, never its letters."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        return [items]
    return list(items)


def flat_list(items: Items) -> list[Hashable]:
    listed = as_list(items)
    if not all(isinstance(each, Hashable) for each in listed):
        raise BasketError("Name one item, or give a flat list of items.")
    return listed


def positions(items: Items, labels: pd.Index) -> np.ndarray:
    """Where the items stand among the labels, in rising order and without repeats."""
    wanted = items if isinstance(items, pd.Index) else flat_list(items)
    found = labels.get_indexer(pd.Index(wanted, tupleize_cols=False)) if len(wanted) else []
    if -1 in found:
        raise unknown("item", wanted[np.argmin(found)], labels)
    return np.unique(found).astype(np.int32)


def by_item(name: str, values: pd.Series | Mapping, items: pd.Index | None = None) -> pd.Series:
    """A value for each item, matched by label and never by position."""
    if isinstance(values, Mapping):
        values = pd.Series(values)
    if isinstance(values, pd.DataFrame):
        raise BasketError(f"{name} is a table. Pick one of its columns: {listing(values.columns)}.")
    if not isinstance(values, pd.Series):
        raise BasketError(f"{name} must be a Series or a dict whose keys are the items.")
    if not values.index.is_unique:
        repeated = values.index[values.index.duplicated()].unique()
        raise BasketError(f"{name} lists {listing(repeated)} more than once.")
    if items is not None and not values.index.equals(items):
        values = values.reindex(items)
    if values.hasnans:
        missing = listing(values.index[values.isna()])
        raise BasketError(f"{name} has nothing for {missing}. Fill those in, or leave them out.")
    return values


def paired(clusters: pd.Series | Mapping, truth: pd.Series | Mapping) -> tuple[list, list]:
    """Each clustered item's cluster and its true category, as two lists in the same order."""
    if isinstance(clusters, dict) and isinstance(truth, dict) and clusters:
        found, true = list(clusters.values()), list(map(truth.get, clusters))
        if not any(map(pd.isna, {*found, *true})):  # Sound dicts are spared the cost of pandas.
            return found, true
    clusters = by_item("clusters", clusters)
    if clusters.empty:
        raise BasketError("There are no items to score.")
    return clusters.tolist(), by_item("truth", truth, clusters.index).tolist()
