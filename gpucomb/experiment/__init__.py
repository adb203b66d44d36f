"""Letting the solver play many seeded games: here, in other processes, or on a cluster.

games.py      playing a row of seeds, and adding up the results
chunks.py     handing the seeds to workers
processes.py  workers on this machine
cluster.py    workers on a Dask cluster
"""
