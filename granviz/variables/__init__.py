"""Coarsening the columns themselves, and the rows into components."""
