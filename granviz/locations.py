"""Where the pages, the assets, the samples and the user's workspaces are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel holds the top-level folders inside the package.
ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent


def home() -> Path:
    return Path(os.environ.get("GRANVIZ_HOME") or platformdirs.user_data_dir("granviz", appauthor=False)).absolute()
