"""Which cluster is which class."""
