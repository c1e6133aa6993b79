"""A simulated shop, whose true categories are known."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from basketlib.data.baskets import Baskets
from basketlib.data.errors import BasketError, check_choice, check_number, unknown
from basketlib.data.labels import as_list
from basketlib.data.layouts import Purchases
from basketlib.sources.catalogue import Shop, choose_catalogue, stock, with_moves

MAX_DRAWS = 100_000_000
MAX_NOISE = 200


def simulate(
    n_baskets: int = 4000,
    noise: float = 0.5,
    seed: int | None = 0,
    *,
    noise_from: str = "catalogue",
    themes: int | Sequence[int] = (1, 2),
    probability: float = 0.55,
    catalogue: Mapping[Hashable, Iterable[Hashable]] | None = None,
    n_items: int | None = None,
    n_categories: int | None = None,
    long_tail: float = 0.0,
    overlap: float = 0.0,
    subcategories: int = 1,
    level: str = "category",
    season: Mapping[Hashable, float] | None = None,
    promotion: Mapping[Hashable, float] | None = None,
    moves: Mapping[Hashable, Hashable] | None = None,
) -> tuple[Baskets, pd.Series]:
    """Send shoppers round a made-up shop. Returns their baskets, and each item's true category.

    A shopper picks some themes (categories), buys each of their items by chance, and then adds
    a few items at random. The default shop has 22 named items in six categories.

    n_baskets      Shoppers sent. Those who buy nothing leave a gap in `baskets.ids`.
    noise          The mean of the Poisson number of random picks, made without repeats.
    seed           The same seed gives the same baskets. None gives fresh ones each time.
    noise_from     "catalogue" picks from all items, and "other_themes" from the rest only.
    themes         Themes in a basket: a number, or several equally likely numbers.
    probability    The chance of buying each item of a theme.
    catalogue      Your own shop, as {category: [item, ...]}.
    n_items, n_categories   Or a numbered shop of this size: by default 6 categories of 4 items.
    long_tail      Appeal falls as rank ** -long_tail: 0 is flat, and 1 is like a real shop.
    overlap        The share of items also sold in a second category. The truth gives the first.
    subcategories  Parts in each category. A theme is then one part, with a little of the others.
    level          The truth to return, "category" or "subcategory". The baskets are the same.
    season         {category: factor}: how many times as likely each is to be a trip's theme.
    promotion      {item: factor}: how many times its usual appeal each has.
    moves          {item: category}: items that have changed category.
    """
    check_number("n_baskets", n_baskets, 1, whole=True)
    check_number("noise", noise, 0, MAX_NOISE)
    check_number("seed", 0 if seed is None else seed, 0, whole=True)
    check_choice("noise_from", noise_from, ["catalogue", "other_themes"])
    check_number("probability", probability, 0, 1)
    check_number("long_tail", long_tail, 0, 5)
    check_number("overlap", overlap, 0, 1)
    check_number("subcategories", subcategories, 1, 100, whole=True)
    check_choice("level", level, ["category", "subcategory"])
    listed = choose_catalogue(catalogue, n_items, n_categories)
    shop = stock(
        with_moves(listed, moves) if moves else listed,
        probability,
        long_tail,
        overlap,
        subcategories,
    )
    truth, n_themes = shop.truths[level], len(shop.starts) - 1
    choices: list[Any] = as_list(themes)
    for choice in choices or [None]:
        check_number("themes", choice, 0, min(n_themes, MAX_NOISE), whole=True)
    per_basket = 1 + noise + sum(choices) / len(choices) * len(shop.offers) / n_themes
    per_basket += n_themes * bool(season)
    if n_baskets * per_basket > MAX_DRAWS:
        raise BasketError(
            f"{n_baskets:,} baskets in this shop take more than {MAX_DRAWS:,} draws. "
            f"Ask for at most {int(MAX_DRAWS / per_basket):,} at a time, with a new seed for each."
        )

    rng = np.random.default_rng(seed)
    wanted = np.array(choices).take(rng.integers(len(choices), size=n_baskets))
    if season:
        weights = _factors("category", season, [name for name, _ in listed])
        trips = _pick_weighted(rng, wanted, np.repeat(weights, subcategories))
    else:
        trips = _pick(rng, wanted, np.full(n_baskets, n_themes))
    rows, offers = _offers(shop, *trips)
    columns, chances = shop.offers.take(offers), shop.chances
    if promotion:
        chances = (
            1 - (1 - chances) ** _factors("item", promotion, truth.index.tolist())[shop.offers]
        )
    bought = np.flatnonzero(rng.random(len(offers)) < chances.take(offers))

    # Scattering a Poisson total over the baskets gives each its own Poisson number, and faster.
    scattered = rng.integers(n_baskets, size=rng.poisson(noise * n_baskets))
    wanted = np.bincount(scattered, minlength=n_baskets)
    if noise_from == "catalogue":
        noise_rows, noise_columns = _pick(rng, wanted, np.full(n_baskets, len(truth)))
    else:
        noise_rows, noise_columns = _pick_others(rng, wanted, len(truth), rows, columns)

    rows = np.concatenate([rows.take(bought), noise_rows])
    columns = np.concatenate([columns.take(bought), noise_columns])
    used = np.zeros(n_baskets, bool)
    used[rows] = True
    shoppers = pd.Index(np.flatnonzero(used), copy=False)
    rows = (np.cumsum(used, dtype=np.int32) - 1).take(rows)
    return Baskets(Purchases(rows, columns, shoppers, truth.index)), truth.copy()


def _factors(kind: str, given: Mapping[Hashable, float], names: list) -> np.ndarray:
    if not isinstance(given, Mapping):
        raise BasketError(f"Give a dict from {kind} to factor, not {given!r}.")
    for name, factor in given.items():
        if name not in names:
            raise unknown(kind, name, names)
        check_number(f"The factor for {name!r}", factor, 0)
    return np.array([given.get(name, 1) for name in names], float)


def _pick_weighted(
    rng: np.random.Generator, wanted: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Themes race with speeds in proportion to their weights, and the first few home are picked."""
    speeds = weights / rng.exponential(size=(len(wanted), len(weights)))
    places = np.argsort(np.argsort(-speeds, axis=1), axis=1)
    rows, themes = np.nonzero((places < wanted[:, None]) & (weights > 0))
    return rows, themes


def _offers(shop: Shop, rows: np.ndarray, themes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Expand each (basket, theme) into a (basket, offer) for every offer of that theme."""
    themes = themes.astype(np.intp)
    sizes = np.diff(shop.starts).take(themes)
    shifts = shop.starts.take(themes) - (np.cumsum(sizes) - sizes)
    trips = np.repeat(np.arange(len(rows)), sizes)
    return rows.take(trips), shifts.take(trips) + np.arange(len(trips))


def _pick(
    rng: np.random.Generator, wanted: np.ndarray, pool: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each basket b, `wanted[b]` different numbers below `pool[b]`, or all if there are fewer.

    This is Floyd's algorithm, run on all baskets at once. Each turn draws from a range one
    longer than the last, and takes that range's top number if the draw is a repeat.
    """
    wanted = np.minimum(wanted, pool)
    # With the greediest baskets first, those still picking are always the first so many.
    order = np.argsort(-wanted.astype(np.int16), kind="stable")
    still_picking = len(wanted) - np.cumsum(np.bincount(wanted))[:-1]
    kind = np.min_scalar_type(pool.max())
    first_top = (pool - wanted).take(order).astype(kind)
    picks = np.empty((len(still_picking), len(wanted)), kind)
    rows, numbers = [order[:0]], [first_top[:0]]
    for turn, n in enumerate(still_picking.tolist()):
        top = first_top[:n] + turn
        draw = (rng.random(n) * (top + 1)).astype(kind)
        repeated = (picks[:turn, :n] == draw).any(axis=0)
        rows.append(order[:n])
        numbers.append(np.maximum(draw, top * repeated, out=picks[turn, :n]))
    return np.concatenate(rows), np.concatenate(numbers)


def _pick_others(
    rng: np.random.Generator,
    wanted: np.ndarray,
    n_items: int,
    rows: np.ndarray,
    columns: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Pick items for each basket, avoiding these (basket, item) pairs."""
    # Lay all baskets' catalogues end to end, and pick by position among the free places only.
    taken = np.sort(rows * n_items + columns)
    taken = taken[np.diff(taken, prepend=-1) > 0]
    pool = n_items - np.bincount(taken // n_items, minlength=len(wanted))
    rows, numbers = _pick(rng, wanted, pool)
    free = np.sort((np.cumsum(pool) - pool).take(rows) + numbers)
    skipped = np.searchsorted(taken - np.arange(len(taken)), free, side="right")
    return np.divmod(free + skipped, n_items)
