"""Documents as baskets of words."""

import re
from collections import Counter
from collections.abc import Iterable
from importlib import import_module

import pandas as pd

from basketlib._base.errors import BasketError, listing
from basketlib._base.values import LETTER, tidy
from basketlib.baskets import Baskets

WORD = re.compile(LETTER + "{3,}")
SUBPACKAGES = [
    "fft",
    "integrate",
    "interpolate",
    "linalg",
    "ndimage",
    "optimize",
    "signal",
    "sparse",
    "spatial",
    "special",
    "stats",
]


def words(texts: Iterable[str] | pd.Series) -> Baskets:
    """A basket for each text: its words of three letters or more, in lower case."""
    if isinstance(texts, pd.DataFrame):
        raise BasketError(f"Pick the column that holds the texts: {listing(texts.columns)}.")
    return Baskets.from_lists(pd.Series(texts).map(lambda text: WORD.findall(tidy(text).lower())))


def scipy_docs() -> tuple[Baskets, pd.Series]:
    """The installed SciPy's docstrings as baskets of words, and the subpackage of each.

    Examples and references are cut off, and so are stock lines that over five docstrings share.
    The text is by the SciPy developers, under the BSD licence.
    """
    lines, homes = {}, {}
    for name in SUBPACKAGES:
        module = import_module(f"scipy.{name}")
        for key in sorted(set(module.__all__) & set(vars(module))):
            if callable(thing := getattr(module, key)) and (doc := thing.__doc__):
                prose = re.split(r"\n\s*(?:Examples|References)\n", doc)[0]
                lines[f"{name}.{key}"] = {line.strip() for line in prose.splitlines()}
                homes[f"{name}.{key}"] = name
    uses = Counter(line for each in lines.values() for line in each)
    texts = pd.Series(
        {key: " ".join(s for s in each if uses[s] <= 5) for key, each in lines.items()}
    )
    return words(texts), pd.Series(homes, name="subpackage")
