"""Timings beside the peers, and counts of right answers. See docs/benchmarks.md."""
