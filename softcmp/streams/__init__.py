"""Input that comes in parts: from an iterable, from files or from Dask.

Each source cuts its input into `parts`, a part gives a sheet of tallies, and sheets add.
"""
