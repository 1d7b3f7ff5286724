"""What a table has to say: its columns at their best grains, a few findings, and what to check."""
