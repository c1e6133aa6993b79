"""What the simulated shop sells, and what each kind of trip is likely to buy."""

from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from basketlib.data.errors import BasketError, check_number, listing, unknown
from basketlib.data.labels import as_list, encode

# Each category with its items. Unlike a dict, this can be the key of a cache.
Catalogue = tuple[tuple[Hashable, tuple[Hashable, ...]], ...]

SMALL_SHOP = {
    "Bakery": ["bread", "bagels", "croissants", "muffins"],
    "Breakfast": ["cereal", "coffee", "jam", "oats"],
    "Dairy": ["milk", "cheese", "butter", "yogurt"],
    "Household": ["detergent", "sponges", "tissues"],
    "Produce": ["apples", "bananas", "lettuce", "tomatoes"],
    "Snacks": ["chips", "chocolate", "popcorn"],
}
MAX_ITEMS = 200_000

# A trip for one subcategory buys from the rest of its category at this share of the usual chance.
SIBLING_SHARE = 0.4


class Shop(NamedTuple):
    """A theme is what a trip is for: a category or, if there are any, a subcategory.

    Theme t tempts a shopper with the items `offers[starts[t]:starts[t + 1]]`, and the same
    stretch of `chances` says how likely each is to be bought.
    """

    truths: dict[str, pd.Series]
    starts: np.ndarray
    offers: np.ndarray
    chances: np.ndarray


def choose_catalogue(
    catalogue: Mapping[Hashable, Iterable[Hashable]] | None,
    n_items: int | None,
    n_categories: int | None,
) -> Catalogue:
    if n_items is None and n_categories is None:
        chosen = SMALL_SHOP if catalogue is None else catalogue
        if not isinstance(chosen, Mapping) or not chosen:
            raise BasketError('catalogue must be a dict such as {"Dairy": ["milk", "cheese"]}.')
        return tuple((name, tuple(as_list(items))) for name, items in chosen.items())
    if catalogue is not None:
        raise BasketError("Give either a catalogue or its size (n_items, n_categories), not both.")
    n_categories = len(SMALL_SHOP) if n_categories is None else n_categories
    check_number("n_categories", n_categories, 1, MAX_ITEMS, whole=True)
    n_items = 4 * n_categories if n_items is None else n_items
    check_number("n_items", n_items, n_categories, MAX_ITEMS, whole=True)
    return _numbered(n_items, n_categories)


def with_moves(catalogue: Catalogue, moves: Mapping[Hashable, Hashable]) -> Catalogue:
    homes, names = {item: name for name, items in catalogue for item in items}, dict(catalogue)
    for item, name in moves.items():
        if item not in homes or name not in names:
            raise (
                unknown("category", name, names) if item in homes else unknown("item", item, homes)
            )
        homes[item] = name
    return tuple((name, tuple(item for item in homes if homes[item] == name)) for name in names)


@lru_cache(maxsize=16)
def _numbered(n_items: int, n_categories: int) -> Catalogue:
    # Ties in a tree fall by label, so the numbers are shuffled lest they give the answer away.
    numbers = np.random.default_rng(0).permutation(n_items) + 1
    item_digits, category_digits = len(str(n_items)), len(str(n_categories))
    return tuple(
        (f"category {c:0{category_digits}}", tuple(f"item {i:0{item_digits}}" for i in part))
        for c, part in enumerate(np.array_split(numbers, n_categories), start=1)
    )


@lru_cache(maxsize=16)
def stock(
    catalogue: Catalogue, probability: float, long_tail: float, overlap: float, subcategories: int
) -> Shop:
    """Lay out the shop once, so that each draw of baskets only has to roll dice."""
    sizes = [len(items) for _, items in catalogue]
    if min(sizes) < subcategories:
        raise BasketError(
            f"Every category needs at least {subcategories} item(s), one for each subcategory."
        )
    listed = pd.Series([item for _, items in catalogue for item in items], dtype=object)
    codes, items = encode(listed)
    if len(items) < len(listed):
        raise BasketError(
            f"The catalogue has blank or repeated items: "
            f"{listing(listed[listed.duplicated() | (codes < 0)])}. "
            "List each once; overlap= puts items in two categories."
        )
    category = np.repeat(np.arange(len(sizes)), sizes)
    place = np.concatenate([np.arange(size) for size in sizes])
    theme = category * subcategories + place * subcategories // np.repeat(sizes, sizes)

    # Each category's first item is a best seller, then come all the second items, and so on.
    rank = np.argsort(np.argsort(place, kind="stable"))
    appeal = (rank + 1.0) ** -long_tail
    chance = 1 - (1 - probability) ** (appeal / appeal.mean())

    # The last items in that order are also sold in the next category along.
    shared = np.flatnonzero(rank >= len(items) - round(overlap * len(items)))
    if len(shared) and len(sizes) == 1:
        raise BasketError("overlap= needs at least two categories.")
    sold = np.append(np.arange(len(items)), shared)
    sold_in = np.append(theme, (theme[shared] + subcategories) % (len(sizes) * subcategories))

    # Every theme offers its whole category, and its own subcategory at the full chance.
    offered, home = np.repeat(sold, subcategories), np.repeat(sold_in, subcategories)
    offered_by = home - home % subcategories + np.tile(np.arange(subcategories), len(sold))
    chances = chance[offered] * np.where(offered_by == home, 1, SIBLING_SHARE)
    order = np.argsort(offered_by, kind="stable")

    names = [catalogue[c][0] for c in category]
    parts = [f"{name}, part {t % subcategories + 1}" for name, t in zip(names, theme, strict=True)]
    truths = {
        level: pd.Series(labels, name=level).iloc[np.argsort(codes)].set_axis(items)
        for level, labels in [("category", names), ("subcategory", parts)]
    }
    starts = np.append(0, np.cumsum(np.bincount(offered_by)))
    return Shop(truths, starts, codes[offered[order]], chances[order])
