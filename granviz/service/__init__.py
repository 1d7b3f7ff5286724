"""Workspaces, jobs, and the cached numbers that pages draw."""
