"""Real Dask clusters for the tests, on loopback."""

import logging

from distributed import LocalCluster


def local_cluster(workers, processes):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # where the scheduler answers HTTP even with no dashboard
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
