"""The layout with a line for each item: which column has which role."""

import re
from itertools import chain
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
from basketlib.reading.refunds import FLAGS, STATUSES, Columns
from basketlib.reading.sheets import Sheet

TOTAL = r"(grand |sub ?)?totals?\b.*|sum:?"


def is_column(given: Any) -> bool:
    """For names= and categories=: text names a column, unless it ends like the name of a file."""
    endings = r"\.(csv|tsv|txt|gz|zip|xlsx?|ods|parquet|jsonl)$"
    return isinstance(given, str) and not re.search(endings, given, re.I)


def choose_columns(sheet: Sheet, header: Header, options: Options) -> dict[str, list[int]]:
    """The columns for each role: those that the user named, or whose names and cells agree."""
    chosen = {}
    for role in ["basket", "item", "quantity", "amount", "time"]:
        given = getattr(options, role)
        names = [] if given is None or given is False else as_list(given)
        chosen[role] = header.having(role) if given is None else [*map(header.find, names)]
    if options.price:
        chosen["amount"] = [header.find(options.price)]
    chosen["currency"] = header.having("currency")
    for role in ["names", "categories"]:
        given = getattr(options, role)
        chosen[role] = [header.find(given)] if is_column(given) else []
    if options.categories is None:
        chosen["categories"] = header.having("categories")[:1]
    chosen["clock"], chosen["place"] = header.having("clock")[:1], header.having("place")
    if options.time is None:
        chosen["time"] = chosen["time"][:1] or chosen["clock"]
    chosen |= status_columns(header, options)
    _settle_keys(sheet, header, chosen, options)
    who = header.customers(options.customer)
    chosen["customer"] = [i for i in who if options.customer or i not in chosen["item"]]
    kept = [*map(header.find, as_list(options.keep))]
    return chosen | _watched(header, chosen, options) | {"keep": kept}


def status_columns(header: Header, options: Options) -> dict[str, list[int]]:
    """The columns that may undo a sale. One that the user names joins those that are known."""
    found = {role: header.having(role) if options.status is not False else [] for role in STATUSES}
    if options.status and (given := header.find(options.status)) not in chain(*found.values()):
        found["status"].append(given)
    return found


def _settle_keys(sheet: Sheet, header: Header, chosen: dict, options: Options) -> None:
    """Make sure of the basket and the item. Where items are lists, a row may be the basket."""
    if not chosen["item"]:
        offered = questions.offers(sheet, header, chosen)
        if [header.kinds[i] for i in offered["item"]] == ["list"]:
            chosen["item"] = offered["item"]
    is_listed = len(chosen["item"]) == 1 and list_mark(header.shown(chosen["item"][0]))
    is_clear = {
        "basket": options.basket
        or len(chosen["basket"]) == 1
        or (is_listed and not chosen["basket"]),
        "item": len(chosen["item"]) == 1,
        "quantity": len(chosen["quantity"]) <= 1,
    }
    if unclear := [role for role in is_clear if not is_clear[role]]:
        fit = questions.offers(sheet, header, chosen)
        labels = [i for i, cells in enumerate(header.cells) if questions.Behaviour(cells).is_label]
        offered = {
            role: [i for i in chosen[role] if i in labels] or fit.get(role) or chosen[role]
            for role in unclear
        }
        reason = f"It is not clear which column is the {' and which the '.join(unclear)}."
        raise questions.ask(header, offered, reason)
    basket, item = chosen["basket"], chosen["item"][0]
    if item in basket:
        raise BasketError(SAME_COLUMN)
    if not basket or is_listed:
        return
    if role := questions.denied_role(header, basket[0], item, options):
        fit = questions.offers(sheet, header, chosen | {role: questions.unnamed(header)})
        name = header.name(chosen[role][0])
        insist = Message(" If it is right all the same, give ", Option(role, name), ".")
        reason = f"The cells of {name!r} do not look like the {role}'s."
        raise questions.ask(header, {role: fit[role]}, reason, insist)


def word_columns(header: Header, spare: list[int], options: Options) -> list[int]:
    """Of the columns with no role, those with so few words that they may be a status."""
    worded = [i for i in spare if header.kinds[i] in ("word", "blank")]
    return [i for i in worded if len({*header.cells[i]}) <= 12 and options.status is None]


def _watched(header: Header, chosen: dict, options: Options) -> dict[str, list[int]]:
    """The columns in which a refund or a second day may show, besides those chosen."""
    taken = {*chain(*chosen.values()), *header.having("item", *FLAGS)}
    spare = [i for i in range(len(header.names)) if i not in taken]
    minds_signs = options.quantity is not False

    numbers = []
    if minds_signs and ((options.amount is None and not options.price) or not chosen["quantity"]):
        unnamed = sorted({*spare} - {*header.having("aside", "amount")})
        numbers = [i for i in unnamed if header.kinds[i] in ("whole", "number", "blank")]

    def is_money(i: int) -> bool:  # "Sales" or "Value" may well hold words, but a price must not.
        is_free = i not in chosen["quantity"] + chosen["basket"] + chosen["item"]
        is_plain = header.bare[i].endswith(("price", "amount"))
        return is_free and (is_plain or header.kinds[i] != "word")

    money = [i for i in chosen["amount"] if options.names_money or (minds_signs and is_money(i))]
    keyed = [i for i in chosen["basket"] if header.kinds[i] == "date"]
    dates = chosen["time"] or keyed or [i for i in spare if header.kinds[i] == "date"]
    days = [i for i in dates if not re.match(r"\d\d?:", max(header.cells[i], default=""))]
    return {
        "words": word_columns(header, spare, options),
        "numbers": numbers,
        "amount": money,
        "described": chosen["item"] + header.having("item") if money else [],
        "days": days[:1],
    }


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
