"""The parts of the Bins page."""
