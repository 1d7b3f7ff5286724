"""Explore how a table's story changes with its grain.

Each name loads on first use, so that `import granviz` and `granviz --help` are quick.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "GranvizError": "errors",
    "read": "sources.read",
    "write": "sources.writing",
    "Table": "table.table",
    "Target": "table.outcome",
    "Cuts": "recipe.cuts",
    "Groups": "recipe.groups",
    "Recipe": "recipe.recipe",
    "cut": "binning.fitting",
    "fit": "binning.all_columns",
    "summary": "binning.summary",
    "joint_cut": "resolution.joint",
    "scan": "resolution.scan",
    "dependency": "rough.dependency",
    "reducts": "rough.reducts",
    "rules": "rough.rules",
    "correspondence": "nominal.simple",
    "multiple_correspondence": "nominal.multiple",
    "uncertainties": "nominal.tables",
    "quantification": "nominal.quantification",
    "variable_tree": "variables.tree",
    "mixture": "variables.mixture",
    "fuzzy_rules": "fuzzy.rules",
    "fuzzy_clusters": "fuzzy.clusters",
    "Granulator": "validation.transformer",
    "classing": "nominal.classing",
    "explore": "web.exploring",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'granviz' has no attribute {name!r}")
    return getattr(import_module(f"granviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
