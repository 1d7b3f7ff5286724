"""Some known columns against some target columns, at a study's grain."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from granviz.lazy import cached_property
from granviz.progress import Progress, part_of, unwatched
from granviz.rough.dependency import Dependency, dependency
from granviz.rough.headline import Grain, Headline
from granviz.rough.reducts import Reducts, reducts
from granviz.rough.rules import Rules, induce_rules
from granviz.rough.significance import HeldOutRules, Permutation
from granviz.rough.subsets import Subset, best_subsets
from granviz.study.memo import memoized
from granviz.study.study import Study

REDUCT_SECONDS, SUBSET_SECONDS = 10, 3


@dataclass(frozen=True)
class Selection:
    """`beta` is the tolerated error. The known columns are put in the table's order, so that equal sets are equal."""

    study: Study
    known: tuple[str, ...]
    targets: tuple[str, ...]
    beta: float = 0

    def __post_init__(self) -> None:
        known = set(self.known)
        object.__setattr__(self, "known", tuple(name for name in self.study.table.names if name in known))

    def with_known(self, name: str, on: bool) -> "Selection":
        return replace(self, known=_switched(self.known, name, on))

    def with_target(self, name: str, on: bool) -> "Selection":
        return replace(self, targets=_switched(self.targets, name, on))

    @cached_property
    def dependency(self) -> Dependency:
        return _dependency(self)

    @cached_property
    def headline(self) -> Headline:
        return _headline(self)

    @property
    def fitted_to_target(self) -> list[str]:
        """The known columns whose granules were chosen with a look at one of the targets."""
        edited = filter(self.study.is_edited, self.known)
        return [name for name in edited if self.study.entry(name).origin.target in self.targets]

    def regrained_since(self, earlier: Headline) -> list[str]:
        """Its columns that have other granules now, whether they are selected or not."""
        granulated = {*self.study.names}
        return [name for name, own in earlier.grains.items() if name in granulated and _grain(self.study, name) != own]


def _switched(names: tuple[str, ...], name: str, on: bool) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*names, name])) if on else tuple(other for other in names if other != name)


def _counted(selection: Selection) -> Dependency:
    """Not kept, since the classes of a long table are large."""
    table = selection.study.grain([*selection.known, *selection.targets])
    return dependency(table, selection.known, selection.targets, selection.beta)


@memoized
def _dependency(selection: Selection) -> Dependency:
    return _counted(selection)


@memoized
def _headline(selection: Selection) -> Headline:
    study, whole = selection.study, selection.dependency
    sizes, times = whole.size_counts
    granulated = {*study.names}
    return Headline(
        known=selection.known,
        targets=selection.targets,
        beta=selection.beta,
        grains={name: _grain(study, name) for name in (*selection.known, *selection.targets) if name in granulated},
        gamma=whole.gamma,
        chance=whole.chance,
        settled_rows=whole.settled_rows,
        n_rows=whole.n_rows,
        row_noun=study.table.row_noun,
        n_classes=whole.n_classes,
        alone=whole.alone,
        largest=float(sizes[-1]),
        median=float(sizes[np.searchsorted(np.cumsum(times), times.sum() / 2)]),
        n_decisions=int(np.count_nonzero(whole.decisions.sizes)),
    )


@memoized
def _grain(study: Study, name: str) -> Grain:
    partition = study.entry(name).partition
    return Grain(len(partition), zlib.crc32(repr(replace(partition, names=(), notes=())).encode()))


def column_by_column(selection: Selection, most: int) -> list[Headline]:
    """With no known column, then the first, then the first two, and so on: the last `most` of those."""
    counts = range(len(selection.known) + 1)[-most:]
    return [replace(selection, known=selection.known[:count]).headline for count in counts]


@memoized
def gamma_changes(selection: Selection, *, of_targets: bool, progress: Progress = unwatched) -> dict[str, float]:
    """For each column, how γ would change if it joined or left the known columns, or else the targets."""
    names, changes = selection.study.table.names, {}
    for done, name in enumerate(names):
        progress(done / len(names))
        if of_targets:
            other = selection.with_target(name, name not in selection.targets)
        else:
            other = selection.with_known(name, name not in selection.known)
        if other.targets:
            changes[name] = _gamma(other) - selection.headline.gamma
    return changes


@memoized
def _gamma(selection: Selection) -> float:
    return _counted(selection).gamma


@dataclass(frozen=True)
class ChanceChecks:
    permutation: Permutation | None
    corrected_information: float
    target_entropy: float
    held_out: HeldOutRules


@memoized
def chance_checks(selection: Selection, *, progress: Progress = unwatched) -> ChanceChecks:
    whole = selection.dependency
    permutation = whole.permutation(part_of(progress, 0, 2))
    held_out = whole.held_out(part_of(progress, 1, 2))
    return ChanceChecks(permutation, whole.corrected_information, whole.target_entropy, held_out)


@memoized
def rules_of(selection: Selection, *, progress: Progress = unwatched) -> Rules:
    return induce_rules(selection.dependency, progress=progress)


@dataclass(frozen=True)
class ColumnSearch:
    reducts: Reducts
    subsets: list[Subset]  # the best of each size


@memoized
def search_columns(selection: Selection, *, progress: Progress = unwatched) -> ColumnSearch:
    """Among the known columns."""
    share = REDUCT_SECONDS / (REDUCT_SECONDS + SUBSET_SECONDS)
    table = selection.study.grain([*selection.known, *selection.targets])
    minimal = reducts(
        table, selection.known, selection.targets, seconds=REDUCT_SECONDS, progress=lambda done: progress(share * done)
    )
    subsets = best_subsets(_counted(selection), SUBSET_SECONDS, lambda done: progress(share + (1 - share) * done))
    return ColumnSearch(minimal, subsets)
