"""Explore how a table's story changes with its grain.

The names are those of __init__.pyi. Each loads on first use, so that `import granviz` and `granviz --help` are quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
