"""`read_baskets`: open the file, choose the layout, read it, and put the baskets together."""

from typing import Any

import pandas as pd

from basketlib._base.account import Account
from basketlib._base.checks import check_choice
from basketlib._base.errors import BasketError
from basketlib._base.labels import Items
from basketlib.baskets import Baskets
from basketlib.reading.assembly import assemble
from basketlib.reading.files import open_file
from basketlib.reading.headers import find_header
from basketlib.reading.layouts import LAYOUTS, choose_sheet, read_sheet
from basketlib.reading.options import Options


def read_baskets(
    source: Any,
    basket: str | list[str] | None = None,
    item: str | None = None,
    quantity: str | bool | None = None,
    time: str | bool | None = None,
    layout: str | None = None,
    *,
    amount: str | bool | None = None,
    price: str | bool | None = None,
    status: str | bool | None = None,
    customer: str | bool | None = None,
    names: Any = None,
    categories: Any = None,
    keep: Items = (),
    exclude: Items = (),
    drop_suspects: bool = False,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | list[str] | None = None,
) -> Baskets:
    """Read a till export. Whatever is not clear from the file is asked for, never guessed.

    source     A path, an open file, an upload or a table. CSV and its kin, FIMI .dat, Excel,
               Parquet, JSON lines or ARFF, zipped or not.
    basket, item   Columns. `basket` may list several. In a file with no header they are
               "column 1", "column 2" and so on.
    quantity, status, time, customer   Columns too. False ignores one.
    amount, price   Money: a column of what the whole line took, or else of what one unit costs.
    layout     "long" has a line for each item, "lists" a row of items for each basket, and
               "onehot" a column for each item.
    names, categories   A column, or a second table or file whose first column holds the items.
    keep       Columns to keep for each basket, such as the shop, in `basket_facts`.
    exclude    Items to leave out, or columns where each row is a basket.
    drop_suspects   Leave out placeholders, postage and outsize baskets too.
    dayfirst, decimal, header, separator, encoding, sheet   Answers, for when a file is ambiguous.

    The result's `account` says what was read, merged and dropped, and what looks suspect.
    """
    options = Options.among(locals())
    check_choice("layout", layout or "long", [*LAYOUTS])
    file = open_file(source, options)
    account = Account(read=[*file.notes])
    cells = choose_sheet(file, options, account)
    lines = read_sheet(cells, options, account)
    if not lines.bought.any():
        raise BasketError(" ".join([f"There are no purchases in {file.name}.", *account.dropped]))
    baskets = assemble(lines, options, account)
    found = f"{len(baskets):,} baskets of {len(baskets.items):,} items, from {file.name}."
    account.read.insert(0, found)
    account.close(cells.n_lines)
    return baskets


def first_rows(source: Any, **given: Any) -> pd.DataFrame:
    """The top of a file, under the names by which `read_baskets` knows its columns."""
    options = Options(**given)
    head = choose_sheet(open_file(source, options), options, Account()).head
    header = find_header(head, options)
    columns = {header.name(i): pd.Series(header.shown(i)[:5]) for i in range(len(header.names))}
    return pd.DataFrame(columns)
