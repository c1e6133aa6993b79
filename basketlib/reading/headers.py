"""Which row is the header, and what its names and the cells below say of each column."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from basketlib._base.errors import BasketError, listing, unknown
from basketlib._base.values import fold, tidy
from basketlib.reading.cells import Row, cells_at, filled, kind, usual_kind
from basketlib.reading.options import Options

_ID = "(id|no|nr|num|number|ref|reference|code|key)"
_SALE = "(order|invoice|receipt|transaction|trans|txn|basket|ticket|bill|sale|cart|purchase)"
_ITEM = "(item|product|article|lineitem|menuitem)"
_WHO = "(customer|cust|member(ship)?|client|household|hshd|shopper|buyer|loyalty(card)?)"
_ASIDE = (
    "(?!.*(in|ex)cl)(.*(disc|discounts?|tax|taxes|vat|profit|margin|change|balance|rounding|points"
    "|itude|offset|stock|onhand)(amount|total|value)?|promo.*|temp.*|lat|lon|lng)"
)
_BACK = "(refund|return)(ed)?"
# Names are compared without case or punctuation.
ROLES = {
    "basket": f"{_SALE}{_ID}?|tid",
    "item": f"{_ITEM}s?({_ID}|name|description|desc|title|sku|detail)?|description|sku|stockcode"
    "|barcode|ean|upc|plu",
    # WooCommerce's "Quantity (- Refund)" is what was kept.
    "quantity": f"({_ITEM}|{_SALE})?(quantity|qty)(ordered|sold|refund)?|units(sold)?",
    "time": f"{_SALE}?(date|datetime|timestamp|dateandtime)|createdat",
    "clock": f"{_SALE}?time",
    "categories": f"{_ITEM}?category(name)?",
    "status": f"({_SALE}|item|line|lineitem|financial|payment)?status",
    "cancelled": "(is|order)?cancell?ed(at|on|date|flag)?",
    "voided": "(is)?void(ed)?(flag)?",
    "refunded": f"(is)?{_BACK}(flag)?",
    "returns": f"(qty|quantity|units)(refunded|returned)|{_BACK}(qty|quantity|units)|returns",
    "place": f"(store|shop|branch|till|register|location){_ID}?|sheet",
    "customer id": f"({_WHO}|user){_ID}",
    "customer": _WHO,
    "user": "user",  # As often the cashier as the customer.
    "amount": f"(?!{_ASIDE}$).*(amount|total|price(each|perunit)?|sales|value|revenue)",
    "currency": "currency(code)?",
    "aside": _ASIDE,  # Numbers that may be negative on an ordinary sale.
}
# Shopify's and Square's exports: a column that gives each away, its basket and its item.
SYSTEMS = [
    ("lineitemquantity", "name", "lineitemname"),
    ("pricepointname", "transactionid", "item"),
]
NUMBERED = re.compile(r"column(\d+)")


def bare(name: Any) -> str:
    return re.sub(r"[\W_]", "", fold(name)) or fold(name)


_bare = lru_cache(10_000)(bare)


@lru_cache(10_000)
def roles_of(name: str) -> frozenset[str]:
    return frozenset(role for role, pattern in ROLES.items() if re.fullmatch(pattern, name))


class Header:
    """The columns of a table whose data start after `skip` of these first rows."""

    def __init__(
        self, head: list[Row], skip: int, is_real: bool = True, named: Sequence = ()
    ) -> None:
        self.skip, self.is_real, self._head, self._named = skip, is_real, head, named
        if is_real:
            self.names = [tidy(name) for name in head[skip - 1]]
        else:
            self.names = [f"column {i + 1}" for i in range(max(map(len, head[skip:]), default=0))]
        self.bare = [*map(_bare, self.names)]
        self._roles = [roles_of(name) for name in self.bare]
        for signature, basket, item in SYSTEMS:
            if {signature, basket, item} <= {*self.bare}:
                self._roles = [found - {"basket", "item"} for found in self._roles]
                self._roles[self.bare.index(basket)] = frozenset(["basket"])
                self._roles[self.bare.index(item)] = frozenset(["item"])

    @cached_property
    def cells(self) -> list[Row]:
        """Each column's first cells, folded, without empty rows or repeats of the header."""
        own = filled([self.names])
        rows = [row for row in filled(self._head[self.skip :]) if [row] != own]
        return [cells_at(i, rows) for i in range(len(self.names))]

    @cached_property
    def kinds(self) -> list[str]:
        return [usual_kind(column) for column in self.cells]

    @cached_property
    def score(self) -> int:
        """At least 2 if this row has a column that the user named, or two names that are known."""
        hits = sum(bare(name) in self.bare for name in self._named) if self.is_real else 0
        return 2 * hits + len(set().union(*self._roles) - {"amount", "currency", "aside"})

    def is_data(self) -> bool:
        """A row is no header if one of its cells comes again below, or is a figure like them."""
        columns = zip(map(fold, self.names), self.cells, self.kinds, strict=True)
        return any(
            name and (name in cells or kind(name) == usual != "word")
            for name, cells, usual in columns
        )

    def having(self, *roles: str) -> list[int]:
        """The columns whose names suit any of these roles."""
        return [i for i, found in enumerate(self._roles) if not found.isdisjoint(roles)]

    def customers(self, given: Any) -> list[int]:
        if given is None:
            return self.having("customer id") or self.having("customer")
        return [] if given is False else [self.find(given)]

    def find(self, name: Any) -> int:
        found = [i for i, each in enumerate(self.names) if each == tidy(name)]
        found = found or [i for i, each in enumerate(self.bare) if each == bare(name)]
        if not found and (number := NUMBERED.fullmatch(bare(name))):
            found = [i for i in range(len(self.names)) if i + 1 == int(number[1])]
        if len(found) > 1:
            raise BasketError(f"Several columns are called {name!r}. Rename all but one.")
        if not found:
            raise BasketError(f"{unknown('column', name, [])} {self}")
        return found[0]

    def name(self, i: int) -> str:
        """What to call a column in an option. It goes by its place if its name will not do."""
        is_own = self.names[i] and self.names.count(self.names[i]) == 1
        return self.names[i] if is_own else f"column {i + 1}"

    def shown(self, i: int) -> Row:
        """A column's first cells as they are spelled."""
        rows = [row for row in self._head[self.skip :] if any(row) and row != self.names]
        return [*map(tidy, cells_at(i, rows))]

    def __str__(self) -> str:
        return f"The columns are {listing(filter(None, self.names), 40)}."


def find_header(head: list[Row], options: Options) -> Header:
    """The row with the names that fit best, or else the first that is too full to be a title."""
    counts = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not (usual := sorted(filter(None, counts))):
        return Header([], 0, is_real=False)
    at = next(i for i, n in enumerate(counts) if n >= usual[len(usual) // 2])
    first = Header(head, at + 1, named=options.named)
    if options.header is not False:
        rows = [Header(head, i + 1, named=options.named) for i in range(min(50, len(head)))]
        for header in sorted(rows, key=lambda each: -each.score):
            if header.score > 1 and (header.skip <= first.skip or not header.is_data()):
                return header
        # A word above a column of figures shows a header, whatever the user calls the columns.
        is_plain = {*first.kinds} <= {"word", "blank"}
        is_numbered = any(NUMBERED.fullmatch(bare(name)) for name in options.named)
        if options.header or not (first.is_data() or (is_numbered and is_plain)):
            return first
    while at and counts[at - 1] > 1:  # With no header, a row with a blank in it is data too.
        at -= 1
    return Header(head, at, is_real=False)
