"""The controls of every page that choose who takes part: the target, the filter and the held-out rows."""
