"""One column at every grain: nested bins, spans and cycles of time, and the hierarchies of a category."""
