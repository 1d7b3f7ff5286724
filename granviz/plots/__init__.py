"""Pure functions from a result to a `Chart`, which the pages, the report and `.plot()` share."""
