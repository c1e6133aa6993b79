"""Partitions on a scheduler and two workers, started by command as on separate machines."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client

import basketlib as bl


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    card = tmp_path_factory.mktemp("cluster") / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--scheduler-file", card, "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]

    with ExitStack() as stack:

        def start(*command):
            home = tmp_path_factory.mktemp(command[0])
            environment = os.environ | {"TMPDIR": str(home), "DASK_TEMPORARY_DIRECTORY": str(home)}
            call = [sys.executable, "-m", "dask", *command, *shared]
            process = stack.enter_context(subprocess.Popen(call, cwd=home, env=environment))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")  # A nanny's child could outlive us.
        deadline = time.monotonic() + 60
        while not card.exists():
            assert scheduler.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.1)
        with Client(scheduler_file=str(card)) as client:
            client.wait_for_workers(2, timeout=60)
            yield client


def tasks_done(client):
    return pd.Series(client.run(lambda dask_worker: dask_worker.state.executed_count))


@pytest.mark.parametrize("source", ["shuffled files", "whole baskets", "frame"])
def test_two_workers_give_the_in_memory_results(client, source, tmp_path, monkeypatch):
    simulated, _ = bl.simulate(2000)
    lines = pd.DataFrame({"order": simulated.rows, "sku": simulated.items[simulated.codes]})
    memory = bl.Baskets.from_frame(lines, "order", "sku")
    whole = source == "whole baskets"
    lines = lines if whole else lines.sample(frac=1, random_state=0).reset_index(drop=True)
    monkeypatch.chdir(tmp_path)
    os.mkdir("sales")  # A relative path, which means nothing in a worker's folder.
    for n, some in lines.groupby((lines["order"] if whole else lines.index) % 4):
        some.to_csv(f"sales/{n}.csv", index=False)

    log = dd.from_pandas(lines, npartitions=4) if source == "frame" else "sales"
    parts = bl.PartitionedBaskets(log, "order", "sku", whole_baskets=whole, lines_per_part=2000)
    before = tasks_done(client)
    for work in [
        lambda baskets: bl.frequent_itemsets(baskets, 0.05).to_frame(),
        lambda baskets: bl.association_rules(baskets, 0.05, max_len=2).significant().to_frame(),
        lambda baskets: bl.item_distances(baskets, "jaccard"),
    ]:
        expected = work(memory)
        assert len(expected) > 10
        pd.testing.assert_frame_equal(work(parts), expected)
    assert (tasks_done(client) > before).tolist() == [True, True]
    assert len({os.getcwd(), *client.run(os.getcwd).values()}) == 3
