"""Measures: short functions of a tally whose rows are the reference, each with its record."""
