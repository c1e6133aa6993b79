"""Itemsets from a folder of Parquet files, beside Spark: `python benchmarks/partitions.py FOLDER`.

The folder is filled with about 1 GB of generated lines. Spark needs Java. Linux only.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import Timer

import numpy as np
import pandas as pd
from timing import header, megabytes, row

import basketlib as bl

SUPPORT = 0.004  # High, since Spark slows down far more than we do as it falls.
PATIENCE = 180  # Seconds, after which Spark is stopped.
LINES_IN_A_FILE = 1_000_000


def generate(folder: Path, n_files: int) -> None:
    """Files end after a fixed number of lines, and so in the middle of a basket."""
    folder.mkdir(parents=True)
    spare, shop = pd.DataFrame(), {"n_items": 3000, "n_categories": 300, "long_tail": 0.7}
    for number in range(n_files):
        while len(spare) < LINES_IN_A_FILE:
            first = int(spare["order"].max()) + 1 if len(spare) else 0
            baskets, _ = bl.simulate(100_000, 2, first, themes=(1, 2, 4), **shop)  # type: ignore[arg-type]
            lines = {"order": baskets.rows + np.int64(first), "sku": baskets.codes}
            spare = pd.concat([spare, pd.DataFrame(lines)], ignore_index=True)
        spare[:LINES_IN_A_FILE].to_parquet(folder / f"{number:03}.parquet", index=False)
        spare = spare[LINES_IN_A_FILE:]


def mine(folder: Path) -> tuple[int, int]:
    found = bl.frequent_itemsets(bl.PartitionedBaskets(folder, "order", "sku"), SUPPORT)
    return len(found), int(found["count"].sum())


def ours(folder: Path, workers: int) -> tuple[float, int, tuple]:
    """The seconds taken, the peak MB of the largest process, and a checksum."""
    from distributed import Client, LocalCluster

    start = time.perf_counter()
    if not workers:
        found = mine(folder)
        return time.perf_counter() - start, megabytes("VmHWM:"), found
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 40}
    cluster = LocalCluster(n_workers=workers, threads_per_worker=1, memory_limit="2GB", **local)
    with cluster, Client(cluster) as client:
        start = time.perf_counter()
        found = mine(folder)
        return time.perf_counter() - start, max(client.run(megabytes, "VmHWM:").values()), found


def spark(folder: Path, _workers: int) -> tuple[float, int, tuple]:
    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql import SparkSession, functions

    builder = SparkSession.builder.master("local[2]").config("spark.driver.memory", "12g")
    for key, value in {
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
        "sql.shuffle.partitions": "8",
    }.items():
        builder = builder.config(f"spark.{key}", value)
    session, start = builder.getOrCreate(), time.perf_counter()
    (timer := Timer(PATIENCE, session.sparkContext.cancelAllJobs)).start()
    try:
        lines = session.read.parquet(str(folder))
        baskets = lines.groupBy("order").agg(functions.collect_set("sku").alias("items")).cache()
        found = FPGrowth(minSupport=SUPPORT).fit(baskets).freqItemsets
        checksum = tuple(found.agg(functions.count("freq"), functions.sum("freq")).collect()[0])
    except Exception:
        if time.perf_counter() - start < PATIENCE:
            raise
        return PATIENCE, 0, ()
    finally:
        timer.cancel()
    return time.perf_counter() - start, 0, checksum


if __name__ == "__main__":
    bl.frequent_itemsets(bl.datasets.four_baskets())  # So that nothing below has to compile.
    runs = {
        "one machine": (ours, 0),
        "1 worker": (ours, 1),
        "2 workers": (ours, 2),
        "Spark": (spark, 2),
    }
    header("Lines", "Itemsets", *runs)
    for n_files in map(int, sys.argv[2:] or ["1", "10", "100"]):
        if not (folder := Path(sys.argv[1], f"{n_files} million")).exists():
            generate(folder, n_files)
        results = []
        for run, workers in runs.values():
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                results.append(pool.submit(run, folder, workers).result())
        assert len({checksum for _, _, checksum in results if checksum}) == 1, results
        cells = (
            f"{seconds:.0f} s" + f", {mb:,} MB" * bool(mb) + ", unfinished" * (not checksum)
            for seconds, mb, checksum in results
        )
        row(folder.name, f"{results[0][2][0]:,}", *cells)
