"""Making and running Dask tasks."""

from collections.abc import Callable
from functools import reduce
from itertools import batched
from operator import add, call
from typing import Any

from basketlib._base.progress import progress_bar


def compute(tasks: list) -> list:
    """Run tasks, on the cluster that the user has connected to or else on this machine."""
    import dask

    if on_cluster():
        return list(dask.compute(*tasks))
    with progress_bar("partitions", 0) as bar:

        def done(_key: Any, _result: Any, _graph: Any, state: dict, _worker: Any) -> None:
            bar.total = len(state["dependencies"])
            bar.update()

        # Given to this call alone: Dask's global callbacks would be shared with other threads.
        return list(dask.compute(*tasks, callbacks=[(None, None, None, done, None)]))


def on_cluster() -> bool:
    import dask

    scheduler = dask.config.get("scheduler", None)
    return "distributed" in str(scheduler) or hasattr(scheduler, "scheduler_info")


def each(work: Callable, tasks: list) -> list:
    """For each task, another that gives `work` of its result."""
    from dask import delayed

    # As a task of its own, what `work` carries travels once, and Dask does not look inside it.
    shared = delayed(work, traverse=False)
    return [delayed(call)(shared, task) for task in tasks]


def combined(tasks: list, combine: Callable = add) -> Any:
    """The tasks' results in one. A few are combined at a time, so that few are held at once."""
    from dask import delayed

    while len(tasks) > 1:
        tasks = [delayed(reduce)(combine, some) for some in batched(tasks, 3, strict=False)]
    return compute(tasks)[0]
