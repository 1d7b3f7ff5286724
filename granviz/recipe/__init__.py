"""Partitions and recipes: their labels, how they apply, and how they are stored."""
