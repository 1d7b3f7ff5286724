"""Patterns that depend on the grain: resolutions, implications, joint grids, areas and the scan."""
