"""The layout with a line for each item: which column has which role."""

import re
from typing import Any

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option
from basketlib._base.labels import as_list
from basketlib._base.tables import SAME_COLUMN
from basketlib.reading import questions
from basketlib.reading.cells import list_mark
from basketlib.reading.headers import Header
from basketlib.reading.options import Options
from basketlib.reading.refunds import Columns
from basketlib.reading.sheets import Sheet

TOTAL = r"(grand |sub ?)?totals?\b.*|sum:?"
FLAGS = ["cancelled", "voided", "refunded"]


def is_column(given: Any) -> bool:
    """For names= and categories=: text names a column, unless it ends like the name of a file."""
    endings = r"\.(csv|tsv|txt|gz|zip|xlsx?|ods|parquet|jsonl)$"
    return isinstance(given, str) and not re.search(endings, given, re.I)


def choose_columns(sheet: Sheet, header: Header, options: Options) -> dict[str, list[int]]:
    """The columns for each role: those that the user named, or whose names and cells agree."""
    chosen = {}
    for role in ["basket", "item", "quantity", "amount", "status", "time"]:
        given = getattr(options, role)
        names = [] if given is None or given is False else as_list(given)
        chosen[role] = header.having(role) if given is None else [*map(header.find, names)]
    for role in ["names", "categories"]:
        given = getattr(options, role)
        chosen[role] = [header.find(given)] if is_column(given) else []
    if options.categories is None:
        chosen["categories"] = header.having("categories")[:1]
    chosen["clock"], chosen["place"] = header.having("clock")[:1], header.having("place")
    if options.time is None:
        chosen["time"] = chosen["time"][:1] or chosen["clock"]
    _settle_keys(sheet, header, chosen, options)
    who = header.customers(options.customer)
    chosen["customer"] = [i for i in who if options.customer or i not in chosen["item"]]
    return chosen | _watched(header, chosen, options)


def _settle_keys(sheet: Sheet, header: Header, chosen: dict, options: Options) -> None:
    """Make sure of the basket and the item. Where items are lists, a row may be the basket."""
    if not chosen["item"]:
        offered = questions.offers(sheet, header, chosen)
        if [header.kinds[i] for i in offered["item"]] == ["list"]:
            chosen["item"] = offered["item"]
    is_listed = len(chosen["item"]) == 1 and list_mark(header.shown(chosen["item"][0]))
    unclear = [role for role in ["item", "quantity"] if len(chosen[role]) > 1]
    if not chosen["item"]:
        unclear.insert(0, "item")
    if (
        options.basket is None
        and len(chosen["basket"]) != 1
        and (chosen["basket"] or not is_listed)
    ):
        unclear.insert(0, "basket")
    if unclear:
        fit = questions.offers(sheet, header, chosen)
        reason = f"It is not clear which column is the {' and which the '.join(unclear)}."
        raise questions.ask(
            header, {role: fit.get(role) or chosen[role] for role in unclear}, reason
        )
    basket, item = chosen["basket"], chosen["item"][0]
    if item in basket:
        raise BasketError(SAME_COLUMN)
    if basket and not is_listed and (doubt := questions.doubt(header, basket[0], item, options)):
        role, reason = doubt
        fit = questions.offers(sheet, header, chosen | {role: questions.unnamed(header)})
        insist = Option(role, header.name(chosen[role][0]))
        raise questions.ask(
            header, {role: fit[role]}, reason, Message(" If it is right, give ", insist, ".")
        )


def _watched(header: Header, chosen: dict, options: Options) -> dict[str, list[int]]:
    """The columns in which a refund may show, besides the quantity and the status."""
    taken = {i for role, found in chosen.items() if role != "amount" for i in found}
    free = [i for i in range(len(header.names)) if i not in taken]
    watched = {role: header.having(role) if options.status is None else [] for role in FLAGS}
    # "Sales" or "Value" may well hold words, but a price must not.
    watched["amount"] = [
        i
        for i in chosen["amount"]
        if options.amount
        or (
            i in free
            and (header.kinds[i] != "word" or header.bare[i].endswith(("price", "amount")))
        )
    ]
    known = {*header.having("aside", "amount", "item", *FLAGS), *chosen["amount"]}
    free = [i for i in free if i not in known]
    is_settled = chosen["quantity"] and options.amount is not None
    watched["numbers"] = [
        i for i in free if header.kinds[i] in ("whole", "number", "blank") and not is_settled
    ]
    watched["words"] = [
        i
        for i in free
        if header.kinds[i] in ("word", "blank")
        and len({*header.cells[i]}) <= 12
        and options.status is None
    ]
    if options.quantity is False and not options.amount:
        watched["amount"] = watched["numbers"] = []
    watched["described"] = chosen["item"] + header.having("item") if watched["amount"] else []
    dates = [
        i for i, kind in enumerate(header.kinds) if kind == "date" and i not in chosen["clock"]
    ]
    watched["days"] = chosen["time"] or [i for i in dates if i in free + chosen["basket"]][:1]
    return watched


def read_columns(
    sheet: Sheet, header: Header, chosen: dict[str, list[int]], account: Account
) -> Columns:
    """For each role, its columns, without the rows that repeat the header or give a total."""
    wanted = sorted({i for columns in chosen.values() for i in columns})
    table = sheet.columns(header.skip, len(header.names), wanted)
    item = chosen["item"][0]
    basket = next(iter(chosen["basket"]), item)
    extra = values.matches(table[item], re.escape(values.fold(header.names[item])))
    if extra.any():
        again = re.escape(values.fold(header.names[basket]))
        extra[extra] = values.matches(table[basket][extra].astype(object), again)
    for at in range(max(0, len(table) - 5), len(table)):
        words = {i: values.fold(table[i].iloc[at]) for i in wanted}
        says_total = any(re.fullmatch(TOTAL, word) for word in words.values())
        is_partial = not (words[basket] and words[item])
        extra[at] |= (says_total and is_partial) or words[basket] == "total"
    account.drop(extra, "with a title, a header or a total")
    table = table[~extra] if extra.any() else table
    return {
        role: [table[i].rename(header.name(i)) for i in found] for role, found in chosen.items()
    }
