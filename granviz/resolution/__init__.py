"""Patterns that depend on the grain: resolutions, implications, joint grids and areas."""
