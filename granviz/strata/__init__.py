"""Split by a column: the same granules, counted in each group of rows."""
