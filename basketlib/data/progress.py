"""The progress bar."""

from collections.abc import Iterable

from tqdm import tqdm


def progress_bar(what: str, total: int, steps: Iterable | None = None) -> tqdm:
    """It appears only after two seconds, and clears itself. TQDM_DISABLE=1 turns it off."""
    return tqdm(steps, what, total, leave=False, delay=2, miniters=0)
