"""Benchmark suites whose data sets have many valid references, as in clustbench."""
