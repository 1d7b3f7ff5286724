"""Fitting a scorecard, and judging it on held-out rows. What is stored and applied is in recipe/points.py."""
