"""What the Classing page is looking at, and the actions that change it."""

from contextlib import suppress

from granviz.errors import GranvizError, unknown
from granviz.nominal.classing import METHODS, Classing
from granviz.service import classings
from granviz.service.actions import action
from granviz.service.classings import MOST_GROUPS, Draft, Plan
from granviz.study.columns import first_interesting
from granviz.web.kit.view import Changes, View
from granviz.web.maps.choices import chosen_partners


def categories(view: View) -> list[str]:
    return [name for name in view.session.names if not view.session.table.reading(name).is_numeric]


def plan_of(view: View) -> Plan:
    session, names = view.session, categories(view)
    if not names:
        raise GranvizError(
            "Classing groups the levels of a category, and this table has none. Change a column's kind on "
            "the Data page."
        )
    name = (
        view.text("column")
        if view.text("column") in names
        else view.choice("column", names, first_interesting(session, numeric=False))
    )
    return Plan(
        session,
        name,
        tuple(chosen_partners(view, name)),
        view.choice("by", METHODS),
        view.integer("axes", 0, 0, 500) or None,
    )


def draft_of(view: View, found: Classing) -> Draft:
    """Until the tree is cut, the recipe's groups if it has some. With no grouping above chance, there are still two."""
    stored = classings.stored_groups(view.session, found) if "k" not in view.query else None
    k = view.integer("k", max(found.suggested, 2), 1, min(found.tree.n_leaves, MOST_GROUPS))
    moves, names = [], {}
    with suppress(ValueError):
        moves = [(int(level), int(host)) for level, host in (text.split(":") for text in view.texts("moves"))]
        names = {int(code): name for code, name in (text.split(":", 1) for text in view.texts("names"))}
    return Draft.of(found, k, moves, names, stored)


@action
def cut_tree(view: View, value: int) -> Changes:
    """The names stay with the first level of each group."""
    draft = draft_of(view, plan_of(view).run())
    named = view.texts("names") or [f"{draft.first_code(cluster)}:{name}" for cluster, name in draft.names.items()]
    return {"k": value, "moves": None, "level": None, "names": named or None}


@action
def set_axes(view: View, value: str) -> Changes:
    if value.strip() and not value.strip().isdecimal():
        raise GranvizError("Type a number of axes, or nothing for the default.")
    return {"axes": value.strip()[:4] or None}


@action
def find_level(view: View, value: str) -> Changes:
    labels = view.session.table.column(plan_of(view).name).labels
    if value.strip() and value.strip() not in labels:
        raise unknown("level", value.strip(), labels)
    return {"level": labels.index(value.strip()) if value.strip() else None}


@action
def move_to_group(view: View, level: int, host: int) -> Changes:
    return {"moves": [*view.texts("moves"), f"{level}:{host}"], "level": None}


@action
def name_group(view: View, host: int, value: str) -> Changes:
    draft, name = draft_of(view, plan_of(view).run()), value.strip()[:200]
    cluster_of = dict(zip(map(str, draft.found.codes.tolist()), draft.clusters.tolist(), strict=True))
    own = cluster_of[str(host)]
    if name in {other for cluster, other in draft.names.items() if cluster != own}:
        raise GranvizError("Two groups would have the same name. Choose another.")
    kept = [text for text in view.texts("names") if cluster_of.get(text.partition(":")[0]) != own]
    return {"names": [*kept, f"{host}:{name}"]}


@action
def adopt_groups(view: View) -> Changes:
    plan = plan_of(view)
    classings.adopt(plan, draft_of(view, plan.run()))
    return {"column": plan.name}
