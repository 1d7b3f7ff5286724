"""The demonstrations of the tour."""
