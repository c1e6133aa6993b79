"""From the entries of any layout to `Baskets`, with every line of the file accounted for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option, listing, unknown
from basketlib._base.labels import as_list, encode
from basketlib._base.tables import earliest, one_for_each, renumbered, without_unused
from basketlib.baskets import Baskets
from basketlib.reading.customers import read_customers
from basketlib.reading.lines import Lines
from basketlib.reading.lookups import lookup
from basketlib.reading.options import Options
from basketlib.reading.suspects import outsize, suspect_items


def assemble(lines: Lines, options: Options, account: Account) -> Baskets:
    kept, skus = lines.bought.copy(), lines.items.cat.categories
    numbers = lines.items.cat.codes.to_numpy()
    names, filed = (lookup(role, lines, options, account) for role in ("names", "categories"))
    items = skus if names is None else _named(skus, names)
    facts = {} if names is None else {"sku": skus}
    if filed is not None:
        facts["category"] = pd.Index(filed.fillna("(none)"))

    def leave_out(mask: np.ndarray, what: str) -> None:
        account.drop(mask & kept, what, are_lines=lines.lines_in is None)
        kept[mask] = False

    for name in as_list(options.exclude):
        key = values.fold(name)
        found = (skus.map(values.fold) == key) | (items.map(values.fold) == key)
        if not found.any() and key not in lines.not_items:
            raise unknown("item", name, items)
        leave_out(found[numbers], f"of {name!r}, as asked")
    is_sold, suspects = np.bincount(numbers[kept], minlength=len(skus)) > 0, []
    for kind, found in suspect_items(items, skus).items():
        if (found := found & is_sold).any() and options.drop_suspects:
            leave_out(found[numbers], f"of {kind}: {listing(items[found])}")
        elif found.any():
            suspects.append(f"These look like {kind}: {listing(items[found])}.")

    baskets, stays = _build(lines, kept, items, facts)
    most = outsize(baskets.sizes)
    if (too_large := baskets.sizes > most).any():
        what = f"{too_large.sum():,} basket(s) of over {most:,} items"
        if options.drop_suspects:
            leave_out(np.isin(lines.rows, np.flatnonzero(stays)[too_large]), f"in {what}")
            baskets, stays = _build(lines, kept, items, facts)
        else:
            suspects.append(f"There are {what}. The largest has {baskets.sizes.max():,}.")
    if suspects:
        advice = Message("They are kept. To leave them out, give ", Option("drop_suspects", True))
        account.suspect += [*suspects, Message(advice, ".")]
    if len(baskets) > 9 and len(always := baskets.items[baskets.counts >= len(baskets) - 1]):
        account.suspect.append(f"In every basket, or all but one: {listing(always)}.")

    _count_kept(lines, int(kept.sum()), baskets, stays, account)
    if options.names_money and baskets.amounts is None:
        account.suspect.append("There are no takings, since the file has no line for each item.")
    known = _basket_facts(lines, kept, stays, options, account)
    return replace(baskets, basket_facts=known, account=account)


def _count_kept(
    lines: Lines, n_entries: int, baskets: Baskets, stays: np.ndarray, account: Account
) -> None:
    """A line is kept for each purchase or, where a row holds many, for each basket."""
    repeats, why = n_entries - len(baskets.codes), "that repeat an item within its basket"
    account.merge(repeats, why, are_lines=lines.lines_in is None)
    account.lines["kept"] = len(baskets.codes if lines.lines_in is None else baskets)
    if lines.lines_in is not None:
        account.merge(lines.lines_in[stays].sum() - len(baskets), "that add to an earlier basket")
        account.drop(lines.lines_in[~stays].sum(), "with nothing left in them")


def _build(
    lines: Lines, kept: np.ndarray, items: pd.Index, facts: dict[str, pd.Index]
) -> tuple[Baskets, np.ndarray]:
    """The kept entries as baskets, and which of the file's baskets those are."""
    if not kept.any():
        raise BasketError("Nothing is left after the exclusions.")
    stays = np.zeros(len(lines.ids), bool)
    if lines.lines_in is not None:  # A row that the file itself leaves empty is a basket too.
        stays = lines.lines_in > 0
        stays[lines.rows[lines.bought]] = False
    stays[lines.rows[kept]] = True
    rows, ids = renumbered(lines.rows[kept], stays), lines.ids[stays]
    if isinstance(ids, pd.CategoricalIndex):
        ids = pd.Index(ids.to_numpy(), name=ids.name)
    codes = lines.items.cat.codes.to_numpy()[kept]
    codes, sold = without_unused(codes, pd.RangeIndex(len(items)))
    order, labels = encode(pd.Series(items[sold]))
    facts = {name: fact[sold[np.argsort(order)]] for name, fact in facts.items()}
    baskets = Baskets(
        rows=rows,
        codes=order[codes],
        amounts=next((each.to_numpy()[kept] for each in lines.facts.get("money", [])), None),
        ids=ids,
        items=labels,
        item_facts=facts,
    )
    return baskets, stays


def _basket_facts(
    lines: Lines, kept: np.ndarray, stays: np.ndarray, options: Options, account: Account
) -> dict[str, pd.Index]:
    """Each basket's time and customer, and its cells in the columns that the user keeps."""
    rows, n_baskets = renumbered(lines.rows[kept], stays), int(stays.sum())
    facts = {}
    for column in lines.facts["time"]:
        facts["time"] = earliest(column[kept], rows, n_baskets)
    for name, column in zip(as_list(options.keep), lines.facts["keep"], strict=True):
        if name in ("time", "customer"):  # These two are what `times` and `customers` show.
            instead = Option(str(name), name)
            raise BasketError(f"{name!r} is not a column to keep. Give ", instead, ".")
        facts[str(name)] = _kept_column(column[kept], rows, n_baskets)
    if columns := [column[kept] for column in lines.facts["customer"]]:
        with account.optional("customers", options.customer is not None):
            customers = read_customers(columns, rows, n_baskets, options.customer, account)
            facts |= {} if customers is None else {"customer": customers}
    return facts


def _kept_column(column: pd.Series, rows: np.ndarray, n_baskets: int) -> pd.Index:
    """A basket's label is that of its lines, some of which may be blank."""
    labels = values.labels(column)[0]
    own, differs = one_for_each(rows, labels.cat.codes.to_numpy(), n_baskets)
    if differs.any():
        where = values.first_cell(column, differs)
        raise BasketError(
            f"{column.name!r} describes no basket, as it changes within one: {where}."
        )
    return pd.Index(np.append(labels.cat.categories.to_numpy(object), np.nan)[own], object)


def _named(skus: pd.Index, names: pd.Series) -> pd.Index:
    """Names in place of SKUs. Where two items have one name, the SKU tells them apart."""
    texts = pd.Series(skus.astype(str), names.index)
    names = names.fillna(texts).astype(str)
    while (shared := names.str.casefold().duplicated(keep=False)).any():
        names = names.where(~shared, names + " (" + texts + ")")
    return pd.Index(names)
