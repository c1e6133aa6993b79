"""The arguments of `read_baskets` that say how to read a file."""

from dataclasses import dataclass
from typing import Any

from basketlib._base.labels import as_list


@dataclass(kw_only=True)
class Options:
    basket: Any = None
    item: Any = None
    quantity: Any = None
    amount: Any = None
    price: Any = None
    status: Any = None
    time: Any = None
    customer: Any = None
    names: Any = None
    categories: Any = None
    keep: Any = ()
    exclude: Any = ()
    drop_suspects: bool = False
    layout: str | None = None
    dayfirst: bool | None = None
    decimal: str | None = None
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: Any = None

    @property
    def named(self) -> list[Any]:
        return [name for name in [*as_list(self.basket), self.item] if name is not None]
