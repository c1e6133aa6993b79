"""The items' names and categories, from a column of the file or from a second table."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Option, listing
from basketlib._base.labels import as_list
from basketlib.reading.columns import is_column
from basketlib.reading.files import open_file
from basketlib.reading.headers import bare, find_header
from basketlib.reading.lines import Lines
from basketlib.reading.options import Options


def lookup(role: str, lines: Lines, options: Options, account: Account) -> pd.Series | None:
    """A label for each item: the commonest on its lines, or a second table's."""
    skus, given = lines.items.cat.categories, getattr(options, role)
    for column in lines.facts.get(role, []):
        labels = values.labels(column)[0]
        pairs = pd.DataFrame({"item": lines.items.cat.codes, "label": labels.cat.codes})
        pairs = pairs[lines.bought & (pairs["label"] >= 0)].value_counts().reset_index()
        pairs["label"] = labels.cat.categories[pairs["label"]]
        pairs = pairs.sort_values(["count", "label"], ascending=[False, True])
        commonest = pairs.drop_duplicates("item").set_index("item")["label"]
        return commonest.reindex(range(len(skus))).astype(object)
    if given is None or given is False:
        return None
    if is_column(given):
        raise BasketError("In this layout, ", Option(role), " must be a second table.")
    try:
        keys, labels = _second_table(role, given, lines.items, options, account)
    except BasketError as error:
        raise BasketError(f"In the table of {role}: ", error.message) from None
    found = pd.Series(values.labels(labels)[0].to_numpy(object), [*map(values.fold, keys)]).dropna()
    is_new = ~found.reset_index().duplicated().to_numpy()
    found = found[is_new & found.index.isin(skus.map(values.fold))]
    if found.empty:
        raise BasketError(f"None of the items is in the table of {role}: it lists {listing(keys)}.")
    if (twice := found.index.duplicated()).any():
        raise BasketError(f"The table of {role} disagrees about {listing(found.index[twice])}.")
    return found.reindex(skus.map(values.fold)).reset_index(drop=True)


def _second_table(
    role: str, given: Any, items: pd.Series, options: Options, account: Account
) -> tuple[pd.Series, pd.Series]:
    if isinstance(given, Mapping | pd.Series):
        given = pd.Series(given)
        return given.index.to_series(), given
    own = Options(item=items.name, encoding=options.encoding)
    file, skus = open_file(given, own, is_second=True), {*items.cat.categories.map(values.fold)}
    account.read += file.notes
    headers = {name: find_header(sheet.head, own) for name, sheet in file.sheets.items()}
    # Of a workbook: the sheet that the user named, or else the one that lists the items.
    holding = [name for name in headers if any(skus & {*cells} for cells in headers[name].cells)]
    named = [name for name in as_list(options.sheet) if name in holding]
    if len(fitting := named or holding or [*headers]) != 1:
        raise BasketError("Which sheet is it? Give ", Option("sheet", *fitting), ".")
    sheet, header = file.sheets[fitting[0]], headers[fitting[0]]
    key = header.find(items.name) if bare(items.name) in header.bare else 0
    others = [i for i, name in enumerate(header.names) if name and i != key]
    pattern = "(?!.*categor).*(name|description|title)" if role == "names" else ".*categor"
    if len(labels := [i for i in others if re.match(pattern, header.bare[i])] or others) != 1:
        raise BasketError("Give ", Option(role), f" two columns: item and label. {header}")
    table = sheet.columns(header.skip, len(header.names), [key, *labels])
    return table[key], table[labels[0]]
