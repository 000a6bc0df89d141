"""Scan many films, so that none can stop the others: in a process of their own, or on a Dask cluster."""
