"""Where partitions wait between passes: on a cluster's workers, or else on this machine's disk."""

import pickle
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from basketlib.data.partitions import compute


def stage(
    tables: list, empty: pd.DataFrame, keys: list[str], n_parts: int, gather: Callable
) -> tuple[list, Any]:
    """Regroup tables of lines by their keys into n parts, and keep `gather` of each.

    With no parts asked for, the tables stay as they are. Returns a task for each part, and what
    must be kept alive for those tasks to work.
    """
    import dask
    import dask.dataframe as dd
    from dask import delayed

    gather = delayed(gather)
    if hasattr(getattr(dask.base.get_scheduler(), "__self__", None), "scheduler_info"):
        if n_parts:
            lines = dd.from_delayed(tables, empty, verify_meta=False)
            tables = lines.shuffle(keys, npartitions=n_parts, ignore_index=True).to_delayed()
        return list(dask.persist(*map(gather, tables))), None

    home = dask.config.get("temporary-directory", None)
    folder = tempfile.TemporaryDirectory(prefix="basketlib-", dir=home)
    piles = [Path(folder.name, f"lines-{i}") for i in range(len(tables) * bool(n_parts))]
    if n_parts:  # Dask's own shuffle on one machine holds up to 2 GB of lines in memory.
        compute(
            [delayed(_deal)(t, keys, n_parts, pile) for t, pile in zip(tables, piles, strict=True)]
        )
        tables = [delayed(_collect)(piles, part) for part in range(n_parts)]
    paths = [Path(folder.name, f"part-{i}") for i in range(len(tables))]
    compute([delayed(_save)(gather(t), path) for t, path in zip(tables, paths, strict=True)])
    for pile in piles:
        pile.unlink()
    return [delayed(_load)(path) for path in paths], folder


def _deal(lines: pd.DataFrame, keys: list[str], n_parts: int, path: Path) -> None:
    """Write a file with a batch for each part. Equal keys go to the same part."""
    import pyarrow as pa

    hashes = pd.util.hash_pandas_object(lines[keys], index=False).to_numpy()
    parts = (hashes % n_parts).astype(np.uint16)
    table = pa.Table.from_pandas(lines, preserve_index=False, nthreads=1)
    table = table.take(np.argsort(parts, kind="stable"))
    whole = pa.record_batch([column.combine_chunks() for column in table.columns], table.schema)
    with pa.ipc.new_file(str(path), table.schema) as file:
        for first, last in pairwise([0, *np.bincount(parts, minlength=n_parts).cumsum().tolist()]):
            file.write_batch(whole.slice(first, last - first))


def _collect(paths: list[Path], part: int) -> pd.DataFrame:
    import pyarrow as pa

    batches = []
    for path in paths:
        with pa.OSFile(str(path)) as file:
            batches.append(pa.ipc.open_file(file).get_batch(part))
    return pa.Table.from_batches(batches).to_pandas()


def _save(part: Any, path: Path) -> None:
    path.write_bytes(pickle.dumps(part, protocol=5))


def _load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
