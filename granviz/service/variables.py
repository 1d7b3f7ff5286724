"""The numbers of the Variables page."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from granviz.arrays import Array
from granviz.progress import Progress, part_of, unwatched
from granviz.recipe.entry import Origin
from granviz.service.session import Session
from granviz.study.cut_line import require_line
from granviz.variables.mixture import Mixture, mixture
from granviz.variables.points import number_columns, points_of
from granviz.variables.transforms import MOST_ROWS, Transformation, transform
from granviz.variables.tree import VariableTree, variable_tree


def tree(session: Session, names: Sequence[str], criterion: str, progress: Progress) -> VariableTree:
    return variable_tree(session.grain(names, progress=part_of(progress, 0, 10)), names, criterion, progress=progress)


def varies(session: Session, name: str) -> bool:
    return int(np.count_nonzero(np.isfinite(session.measured([name]).column(name).values))) > 1


def transformation(session: Session, names: Sequence[str], method: str) -> Transformation:
    def compute() -> Transformation:
        beside = session.table.columns(list(filter(None, [session.target_name])))
        table = session.measured(names)
        return transform(points_of(table, number_columns(table, names), MOST_ROWS[method], beside), method)

    return session.kept(session.value_key(("transformation", method, session.target_name), names), compute)


def target_classes(session: Session, rows: Array) -> Array:
    """Each row's class, from 1; 0 where there is none."""
    outcome = session.outcome
    return (
        np.zeros(len(rows), int)
        if outcome.column is None
        else outcome.class_of_code[outcome.column.codes[rows]].astype(int)
    )


def mixtures(session: Session, names: Sequence[str], most: int, progress: Progress = unwatched) -> Mixture:
    return session.kept(
        session.value_key(("mixtures", most), names),
        lambda: mixture(session.measured(names), names, most=most, progress=progress),
    )


def adopt_crossings(session: Session, found: Mixture, k: int) -> None:
    name = found.columns[0].name
    cuts = require_line(session, name).with_edges(found.cuts(k).edges)  # the special values stay
    entry = replace(session.entry(name), partition=cuts, origin=Origin("mixture", {"components": k}), scale={})
    session.set_entries(f"the mixture's cuts of {name}", {name: entry})
