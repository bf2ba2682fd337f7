"""Analysis on many machines, through Dask distributed."""
