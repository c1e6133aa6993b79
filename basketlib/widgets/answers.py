"""Controls that each stand for an option of `read_baskets`.

Each has an `answer`, which is the option's value, and None until the user gives one. It can `offer`
more values to choose from, `forget` them, and put a value in its own `words`.
"""

from collections.abc import Iterable
from typing import Any

import ipywidgets as w
import traitlets

from basketlib._base.labels import as_list
from basketlib.widgets.controls import labelled
from basketlib.widgets.live import text

UNSAID = "work it out"
WIDTH = 210


class Menu(w.Dropdown):
    """One value from a list. `fixed` gives the words for those that are always there."""

    def __init__(self, description: str, fixed: dict[Any, str] | None = None) -> None:
        self._fixed = {None: UNSAID} | (fixed or {})
        options = [(label, value) for value, label in self._fixed.items()]
        # With no index, ipywidgets sometimes leaves a menu blank if its first value is None.
        super().__init__(options=options, index=0, **labelled(description, WIDTH))

    @property
    def answer(self) -> Any:
        return self.value

    @answer.setter
    def answer(self, value: Any) -> None:
        self._list([*self._values(), value], value)

    def offer(self, values: Iterable[Any]) -> None:
        self._list([*self._values(), *values], self.value)

    def forget(self, instead: Iterable[Any] = ()) -> None:
        self._list([*self._fixed, *instead, self.value], self.value)

    def words(self, value: Any) -> str:
        return self._fixed.get(value, "none" if value is False else str(value))

    def _values(self) -> list[Any]:
        return [value for _label, value in self.options]

    def _list(self, values: list[Any], chosen: Any) -> None:
        values = list(dict.fromkeys(values))
        with self.hold_sync():  # New options clear the choice, which the browser must not see.
            if values != self._values():
                self.options = [(self.words(value), value) for value in values]
            self.index = values.index(chosen)


class Typed(w.Combobox):
    """Any text, with some suggestions. `fixed` gives the words for those."""

    options: list[str]

    def __init__(self, description: str, fixed: dict[str, str]) -> None:
        self._fixed = fixed
        look = labelled(description, WIDTH)
        super().__init__(placeholder=UNSAID, continuous_update=False, **look)
        self.forget()

    @property
    def answer(self) -> str | None:
        meanings = {label: value for value, label in self._fixed.items()}
        return meanings.get(self.value.strip(), self.value or None)

    @answer.setter
    def answer(self, value: str | None) -> None:
        self.value = "" if value is None else self.words(value)

    def offer(self, values: Iterable[str]) -> None:
        self.options = list(dict.fromkeys([*map(self.words, values), *self.options]))

    def forget(self) -> None:
        self.options = list(self._fixed.values())

    def words(self, value: str) -> str:
        return self._fixed.get(value, str(value))


class Ticks(w.Box):
    """Any number of names: a tick for each that is known, and a box in which to type another."""

    value = traitlets.Tuple()

    def __init__(self, description: str) -> None:
        self.description = description
        self.ticks: dict[Any, w.Checkbox] = {}
        self.box = w.Text(
            placeholder="type a name", continuous_update=False, **labelled(description, WIDTH)
        )
        self.box.observe(self._typed, "value")
        super().__init__([self.box], layout={"flex_flow": "row wrap", "width": "100%"})

    @property
    def label(self) -> str:
        return ", ".join(map(self.words, self.value))

    @property
    def answer(self) -> list[Any] | None:
        return list(self.value) or None

    @answer.setter
    def answer(self, value: Any) -> None:
        names = [] if value is None else as_list(value)
        self.offer(names)
        with self.hold_trait_notifications():
            for name, tick in self.ticks.items():
                tick.value = name in names

    def offer(self, values: Iterable[Any]) -> None:
        for name in values:
            if name not in self.ticks:
                tick = w.Checkbox(
                    # A plain description would show "$5 to $9" as mathematics.
                    description=f'<span class="mathjax_ignore">{text(name)}</span>',
                    description_allow_html=True,
                    indent=False,
                    layout={"width": "auto", "margin": "2px 16px 2px 0"},
                )
                tick.observe(self._ticked, "value")
                self.ticks[name] = tick
        self.children = [self.box, *self.ticks.values()]

    def forget(self) -> None:
        self.ticks = {name: self.ticks[name] for name in self.value}
        self.offer([])

    def words(self, value: Any) -> str:
        return str(value)

    def _ticked(self, _change: Any) -> None:
        self.value = tuple(name for name, tick in self.ticks.items() if tick.value)

    def _typed(self, _change: Any) -> None:
        if name := self.box.value.strip():
            self.box.value = ""
            self.answer = [*self.value, name]


class Tick(w.Checkbox):
    """Yes, or nothing said."""

    def __init__(self, description: str) -> None:
        super().__init__(indent=False, **labelled(description, 130))

    @property
    def answer(self) -> bool | None:
        return self.value or None

    @answer.setter
    def answer(self, value: bool | None) -> None:
        self.value = bool(value)

    def offer(self, values: Iterable[bool]) -> None:
        """There is nothing more to choose from."""

    def forget(self) -> None:
        """There is nothing to forget."""
