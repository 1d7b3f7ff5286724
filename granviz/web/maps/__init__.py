"""The parts of the Maps page."""
