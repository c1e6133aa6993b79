"""What each line took. Money that nobody asked for may be left out, but is never guessed."""

import re

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Option
from basketlib._base.tables import check_one_reading, count_several, count_varied, line_amounts
from basketlib.reading.headers import bare
from basketlib.reading.options import Options
from basketlib.reading.refunds import Columns, returned

_WORDS = "(line|lineitem|item|product|net|gross|total|sales?|ext|extended|selling|retail)*"
AMOUNT = re.compile(f"{_WORDS}(amount|total|sales|value|revenue)|.*(total|line|ext(ended)?)price")
PRICE = re.compile(f"{_WORDS}(unit)?price(each|perunit)?")


def read_money(
    columns: Columns,
    rows: np.ndarray,
    items: np.ndarray,
    bought: np.ndarray,
    is_refund: np.ndarray,
    options: Options,
    account: Account,
) -> list[pd.Series]:
    """Each line's takings, as one column or as none."""
    if (column := _choose(columns, rows[bought], bought, options)) is None:
        return []
    money = line_amounts(column, bought, is_refund, options.decimal)
    _check_one_currency([column, *columns["currency"]], bought)
    # A column of money may stand in for the quantity, to net refunds out. It counts no units.
    quantity = next((each for each in columns["quantity"] if each.name != column.name), None)
    readings = [np.ones(len(rows))] if quantity is None else values.money(quantity, options.decimal)
    units, otherwise = abs(np.nan_to_num(readings[0])), abs(np.nan_to_num(readings[-1]))
    is_price = bool(options.price) or _is_price(
        column, money[bought], units[bought], items[bought], options
    )
    if quantity is not None and (is_price or columns["returns"]):
        check_one_reading(quantity, bought & (units != otherwise))
    money = money * units if is_price else money
    for each in columns["returns"]:
        share = returned(each, units, options.decimal) / np.where(units > 0, units, 1)
        money = np.where(is_refund, money, money * (1 - share))
    times = " times the quantity" if is_price and quantity is not None else ""
    account.read.append(f"Takings from {column.name!r}{times}.")
    return [pd.Series(money)]


def _choose(
    columns: Columns, rows: np.ndarray, bought: np.ndarray, options: Options
) -> pd.Series | None:
    """A line's amount has had its discounts, so it comes before a price."""
    if options.names_money:
        return columns["amount"][0]
    amounts = [each for each in columns["amount"] if AMOUNT.fullmatch(bare(each.name))]
    prices = [each for each in columns["amount"] if PRICE.fullmatch(bare(each.name))]
    role, found = "amount", [each for each in amounts if _is_by_line(each[bought], rows)]
    if not found and options.price is None:
        role, found = "price", [each for each in prices if not AMOUNT.fullmatch(bare(each.name))]
    if amounts and not found:
        doubt = f"{amounts[0].name!r} looks like an order's total. If it is a line's, give "
        raise BasketError(doubt, Option("amount", amounts[0].name), ".")
    if len(found) > 1:
        names = Option(role, *(each.name for each in found))
        raise BasketError("Several columns may hold them. Give ", names, ".")
    is_vague = found and bare(found[0].name) == "amount" and not columns["quantity"]
    if is_vague and values.matches(found[0][bought], r"\d\d?").all():
        doubt = f"{found[0].name!r} may be a count. If it is money, give "
        raise BasketError(doubt, Option("amount", found[0].name), ".")
    return found[0] if found else None


def _is_by_line(column: pd.Series, rows: np.ndarray) -> bool:
    """An order's total is the same on all of its lines, or stands on just one."""
    codes = np.where(values.matches(column, ""), -1, values.distinct(column)[0])
    return count_varied(rows, codes) >= 0.2 * count_several(rows)


def _is_price(
    column: pd.Series, money: np.ndarray, units: np.ndarray, items: np.ndarray, options: Options
) -> bool:
    """Whether a column is for one unit. An item's price is steady, where its amounts are not."""

    def variety(sums: np.ndarray) -> int:
        return len(np.unique(items[:20_000] + 1j * abs(sums[:20_000]).round(2)))

    name = bare(column.name)
    is_named = bool(PRICE.fullmatch(name)) and not AMOUNT.fullmatch(name)
    as_it_is, by_unit = variety(money), variety(money / np.where(units > 0, units, 1))
    is_denied = by_unit < 0.8 * as_it_is if is_named else as_it_is < 0.8 * by_unit
    if is_denied and not options.amount:
        raise BasketError(
            f"{column.name!r} may be for one unit, or for the whole line. Give ",
            Option("price", column.name),
            " or ",
            Option("amount", column.name),
            ".",
        )
    return is_named and not is_denied


def _check_one_currency(columns: list[pd.Series], bought: np.ndarray) -> None:
    for at, column in enumerate(columns):
        if column.dtype.kind not in "iuf":
            codes, cells = values.distinct(column)
            text = "\n".join(values.tidy_all(cells[np.unique(codes[bought])].tolist())[1])
            found = {sign.strip(". ") for sign in re.findall(".+" if at else values.CURRENCY, text)}
            if len(found) > 1:
                raise BasketError(f"{column.name!r} mixes currencies: {', '.join(sorted(found))}.")
