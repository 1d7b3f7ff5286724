"""Patterns that depend on the grain: axes, ladders, implications, joint grids, areas and the scan."""
