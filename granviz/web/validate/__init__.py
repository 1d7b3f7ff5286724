"""The parts of the Validate page."""
