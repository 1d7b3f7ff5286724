"""Where a table opens, and where views that have moved now are."""

from granviz.service.workspaces import Workspace
from granviz.web.kit.view import View

MODEL_PATH = "/model"
VALIDATE_PATH = "/validate"  # of two more views of the Model page

# By the path and the view of an old link, the Overview's view that it leads to.
MOVED = {("/bins", "all"): "columns", ("/compare", "scan"): None}


def landing_url(workspace: Workspace) -> str:
    """A question about how to read the file comes before all else."""
    has_question = workspace.history.head().state.source.question is not None
    return f"{'/' if has_question else '/overview'}?w={workspace.id}"


def moved_to(view: View) -> str | None:
    old = view.path, view.query.get("view", [""])[0]
    return view.url({"view": MOVED[old]}, "/overview") if old in MOVED else None
