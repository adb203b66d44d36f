"""What goes wrong on a cluster between the end of a call and the arrival of its result.

That takes a few milliseconds, so each test causes its fault from inside the scheduler's handler of
the client's request for results.
"""

import asyncio
import os

import pytest

from gpucomb.experiment import cluster
from tests.experiment.clusters import local_cluster

SECONDS_TO_WAIT = 30  # a result that never comes must fail its test, and not hang it


async def remove_holder(scheduler, key):
    (holder,) = scheduler.tasks[key].who_has
    await scheduler.remove_worker(holder.address, stimulus_id="test")


def test_a_result_counts_though_its_worker_is_lost_while_it_is_on_its_way():
    async def gather_and_then_lose_the_worker(keys, **options):
        reply = await threads.scheduler.gather(keys, **options)
        await remove_holder(threads.scheduler, keys[0])
        while workers._client.futures[keys[0]].status == "finished":
            await asyncio.sleep(0.01)
        return reply

    with (
        local_cluster(1, processes=False) as threads,
        cluster.open_cluster(threads.scheduler_address) as workers,
    ):
        threads.scheduler.handlers["gather"] = gather_and_then_lose_the_worker
        assert workers.submit(abs, -3).result(SECONDS_TO_WAIT) == 3
        assert not threads.scheduler.workers


def test_a_lost_result_whose_call_fails_the_second_time_raises_that_error(tmp_path):
    async def lose_the_worker_and_then_gather(keys, **options):
        await remove_holder(threads.scheduler, keys[0])
        return await threads.scheduler.gather(keys, **options)

    with (
        local_cluster(2, processes=False) as threads,
        cluster.open_cluster(threads.scheduler_address) as workers,
    ):
        threads.scheduler.handlers["gather"] = lose_the_worker_and_then_gather
        with pytest.raises(FileExistsError):
            workers.submit(os.mkdir, tmp_path / "only once").result(SECONDS_TO_WAIT)


def test_a_connection_that_breaks_while_a_result_is_on_its_way_is_named():
    async def break_the_connection(comm, **_):
        comm.abort()

    with local_cluster(1, processes=False) as threads:
        threads.scheduler.handlers["gather"] = break_the_connection
        with (
            pytest.raises(ConnectionError, match=f"{threads.scheduler_address} went away"),
            cluster.open_cluster(threads.scheduler_address) as workers,
        ):
            workers.submit(abs, -3).result(SECONDS_TO_WAIT)
