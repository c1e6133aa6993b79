"""The account of a reading: what was read, merged and dropped, and what looks suspect."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from basketlib._base.errors import BasketError, Message, Option, worded

SECTIONS = ["read", "merged", "dropped", "suspect"]
FATES = ["header", "kept", "merged", "dropped"]


@dataclass(repr=False)
class Account:
    """Each list holds plain sentences. `lines` says what became of the file's lines."""

    read: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    suspect: list[str] = field(default_factory=list)
    lines: dict[str, int] = field(default_factory=lambda: dict.fromkeys(FATES, 0))

    def drop(self, which: np.ndarray | int, why: str, are_lines: bool = True) -> None:
        self._note("dropped", which, why, are_lines)

    def merge(self, which: np.ndarray | int, why: str, are_lines: bool = True) -> None:
        self._note("merged", which, why, are_lines)

    def _note(self, fate: str, which: np.ndarray | int, why: str, are_lines: bool) -> None:
        if n := int(np.count_nonzero(which) if np.ndim(which) else which):
            getattr(self, fate).append(f"{n:,} {'line' if are_lines else 'item'}(s) {why}.")
            self.lines[fate] += n if are_lines else 0

    @contextmanager
    def optional(self, what: str, is_asked_for: bool) -> Iterator[None]:
        """What nobody asked for stops no reading: an error in it becomes a note."""
        try:
            yield
        except BasketError as error:
            if is_asked_for:
                raise
            self.suspect.append(Message(f"The {what} were not used. ", error.message))

    def close(self, n_lines: int) -> None:
        """The lines must add up to those that were counted in the file before it was parsed."""
        fates = ", ".join(f"{n:,} {fate}" for fate, n in self.lines.items() if n)
        if sum(self.lines.values()) != n_lines:
            raise BasketError(f"The file has {n_lines:,} lines, but these were read: {fates}.")
        self.read.append(f"{n_lines:,} lines: {fates}.")

    def worded(self, say: Callable[[Option], str]) -> "Account":
        """The same account, with its advice in the terms of a command or a widget."""
        said = ([worded(line, say) for line in getattr(self, name)] for name in SECTIONS)
        return replace(self, **dict(zip(SECTIONS, said, strict=True)), lines=self.lines)

    def sections(self) -> dict[str, list[str]]:
        return {name.capitalize(): said for name in SECTIONS if (said := getattr(self, name))}

    def __repr__(self) -> str:
        return "\n".join(
            f"{name + ':' if i == 0 else '':9}{line}"
            for name, lines in self.sections().items()
            for i, line in enumerate(lines)
        )
