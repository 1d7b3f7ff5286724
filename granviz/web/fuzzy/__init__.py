"""The parts of the Fuzzy page."""
