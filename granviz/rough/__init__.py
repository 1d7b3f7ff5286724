"""Rough sets: equivalence classes, approximations, the dependency γ, reducts and rules."""
