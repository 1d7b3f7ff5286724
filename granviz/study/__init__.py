"""A table under a recipe: what every analysis takes, and the cache of what is computed from it."""
