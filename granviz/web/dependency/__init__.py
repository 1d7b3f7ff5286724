"""The parts of the Dependency page."""
