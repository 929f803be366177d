"""One pass over blocks of rows, which yields the sums that measures are functions of."""
