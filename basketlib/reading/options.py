"""The arguments of `read_baskets` that say how to read a file."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from basketlib._base.checks import check_choice
from basketlib._base.errors import BasketError, Option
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

    @classmethod
    def among(cls, arguments: dict[str, Any]) -> Self:
        """Those of a function's arguments that are options, checked."""
        names = {field.name for field in fields(cls)}
        options = cls(**{name: arguments[name] for name in names & arguments.keys()})
        check_choice("decimal mark", options.decimal or ".", [".", ","])
        if options.amount and options.price:
            raise BasketError("Give ", Option("amount"), " or ", Option("price"), ", but not both.")
        return options if as_list(options.basket) else replace(options, basket=None)

    @property
    def names_money(self) -> bool:
        return bool(self.amount or self.price)

    @property
    def named(self) -> list[Any]:
        return [name for name in [*as_list(self.basket), self.item] if name is not None]
