"""The core, the reducts, and the best subset of each size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dash.development.base_component import Component
from markupsafe import Markup

from granviz.rough.reducts import Reducts
from granviz.rough.subsets import Subset
from granviz.service.rough import search_columns
from granviz.web.dependency.choices import selection_of
from granviz.web.kit.controls import awaited, button, card, explained, heading, hint, note, pager, sentence
from granviz.web.kit.markup import choose, intent, markup, table, tag
from granviz.web.kit.view import View
from granviz.words import counted, listing

PER_PAGE = 10
REDUCT = (
    "A set of columns that gives the same γ as all of them, and from which none can be dropped. No error is "
    "tolerated here."
)


def reducts(view: View) -> Any:
    now, scope = selection_of(view), view.choice("search", ("", "all", "on"))
    pool = [name for name in (sorted(now.known) if scope == "on" else view.session.names) if name not in now.targets]
    choices = [
        button(text, choose(search=value, reducts=None), pressed=scope == value)
        for value, text in (("all", "Find among all columns"), ("on", "Among those switched on"))
    ]
    top = heading(
        explained("Reducts", REDUCT),
        "the fewest columns that keep γ",
        *choices,
        button("Close", choose(search=None)) if scope else None,
    )
    if not scope:
        return card(top)
    whole = replace(now, known=tuple(pool))
    job = view.job(whole.key("reducts"), "reducts", lambda job: search_columns(whole, job.progress))
    return awaited(
        job,
        "Searching",
        lambda found: [card(top), _reduct_card(view, found[0], len(pool)), _subset_card(found[1])],
        lambda bar: [card(top, bar)],
    )


def _columns(names: Sequence[str], did: str, core: Sequence[str] = ()) -> Markup:
    chips = [tag("span", name, class_="chip core" if name in core else "chip") for name in names[:30]]
    do = intent("know_columns", names=list(names), did=did)
    return tag(
        "button",
        chips or "no column",
        f"and {len(names) - 30} more" if names[30:] else None,
        class_="chips pick",
        data_do=do,
        title="Switch these on",
        data_key=do,
    )


def _reduct_card(view: View, found: Reducts, n_columns: int) -> Component:
    page = view.integer("reducts", 0, 0, (len(found.reducts) - 1) // PER_PAGE)
    count = counted(len(found.reducts), "reduct")
    core = (
        f"The core, which every reduct holds, is {listing(found.core, 8)}."
        if found.core
        else "The core is empty: no column is in every reduct."
    )
    lines = (
        [len(names), _columns(names, "a reduct", found.core)] for names in found.reducts[page * PER_PAGE :][:PER_PAGE]
    )
    return card(
        heading(
            f"All {count}" if found.complete and len(found.reducts) > 1 else count,
            f"each keeps γ = {found.gamma:.3f} of {counted(n_columns, 'column')}",
        ),
        None
        if found.complete
        else note(
            "Incomplete: the search used up its budget. These are the smallest that it found; the core is exact."
        ),
        sentence(core),
        markup(table(["Size", "Columns"], lines, "picks")),
        pager("reducts", page, len(found.reducts), PER_PAGE, "Reducts"),
        span=6,
        id="reducts",
    )


def _subset_card(subsets: list[Subset]) -> Component:
    best = max(subsets, key=lambda subset: subset.excess, default=None)

    def line(subset: Subset) -> list[Any]:
        size = f"{len(subset.columns)}{'' if subset.exhaustive else '*'}"
        excess = tag("strong" if subset is best else "span", f"{subset.excess:+z.3f}")
        return [
            size,
            _columns(subset.columns, f"best {len(subset.columns)}"),
            f"{subset.gamma:.3f}",
            f"{subset.chance:.3f}",
            excess,
        ]

    exhaustive = all(subset.exhaustive for subset in subsets)
    caveat = "" if exhaustive else "* Grown from the best smaller sets; not every set was tried. "
    return card(
        heading("The best subset of each size", "by γ less chance"),
        markup(table(["Size", "Columns", "γ", "Chance", "Above"], map(line, subsets), "picks")),
        hint(f"{caveat}The best of many sets beats chance a little even on noise, so check its held-out rules."),
        span=6,
        id="subsets",
    )
