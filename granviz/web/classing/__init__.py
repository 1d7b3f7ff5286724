"""The parts of the Classing page."""
