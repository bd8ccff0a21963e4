"""Run work in child processes, here or on a Dask cluster, and know what it has written."""
