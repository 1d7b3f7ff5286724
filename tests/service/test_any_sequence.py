"""Random sequences of every edit, on a table with missing and special values, weights and dates."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import granviz as gv
from granviz.binning.problem import TRENDS, Request
from granviz.fuzzy.column_terms import terms_of
from granviz.model.fitting import fitted_model
from granviz.progress import unwatched
from granviz.recipe.carrying import identities
from granviz.service import (
    bin_edits,
    compare_edits,
    derived_edits,
    exports,
    fit_edits,
    model_edits,
    recipe_edits,
    row_edits,
    special_edits,
    table_edits,
    term_edits,
    workspaces,
)
from granviz.service import session as session_module
from granviz.service.session import Session
from granviz.study import bins
from granviz.study.columns import stats_of, strength
from granviz.study.cut_line import line_of
from granviz.study.refitting import standing_request, steps_from, usable_methods
from granviz.study.study import Study
from granviz.table.choosing import filtered
from granviz.web.classing import actions as classing
from granviz.web.kit.view import View
from granviz.web.maps.scales import keep_scales

INPUTS = ["income", "day", "grade", "city"]
SHAPES = {
    "ascending": {"+"},
    "descending": {"-"},
    "monotone": {"+", "-"},
    "peak": {"+-", "+", "-"},
    "valley": {"-+", "+", "-"},
}


def loans(n=300):
    rng = np.random.default_rng(0)
    income = rng.integers(20, 90, n).astype(float)
    income[:20], income[20:50] = -999, np.nan
    return pd.DataFrame(
        {
            "income": income,
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=n), "D")).where(
                rng.random(n) < 0.9
            ),
            "grade": rng.choice(["Never", "Rarely", "Sometimes", "Often", "Always", None], n),
            "city": rng.choice([*"abcdefg", None], n),
            "n": rng.integers(1, 5, n),
            "cost": rng.normal(50, 9, n).round(1),
            "late": (rng.random(n) < np.where(np.isnan(income), 0.9, 0.7 - np.abs(income) % 100 / 150)).astype(int),
        }
    )


CONTENT = loans().to_csv(index=False).encode()
columns, levels, picks = st.sampled_from(INPUTS), st.sampled_from("abcdefg"), st.integers(0, 99)


def said(session):
    """What the user has set, as (column, what) with its value. Pins and hosts may move, so they are only counted."""
    facts = {}
    for name in INPUTS:
        entry = session.entry(name)
        facts |= {(name, f"name {own}"): own for own in entry.partition.names if own}
        facts |= {(name, f"pin {count}"): "pin" for count in range(len(entry.origin.pinned))}
        facts |= {(name, f"special {value}"): "special" for value in session.special_values(name)}
        facts |= {(name, f"term {term.name}"): term.name for term in entry.terms if term.name.startswith("my")}
        facts |= {(name, "terms"): "terms"} if entry.terms else {}
        facts |= {(name, "scale"): "scale"} if entry.scale else {}
        facts |= {(name, "Missing"): "Missing"} if entry.partition.missing_into is not None else {}
    return facts


def pick(items, at):
    return list(items)[at % len(items)]


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.workspace = workspaces.create("loans.csv", io.BytesIO(CONTENT), weights="n", target="late")

    def teardown(self):
        self.workspace.delete()

    @property
    def now(self):
        return Session.at(self.workspace)

    def uncached(self):
        session, source = self.now, self.now.state.source
        table = gv.Table(self.workspace.frame(source), source.weights, source.readings, weighting=source.weighting)
        table = gv.Recipe(derived=session.state.derived).derive(table)
        if held_out := session.state.held_out:
            table, _ = gv.hold_out(table, held_out.share, where=held_out.where)
        table = filtered(table, session.rows.filters)  # at once, since each subset rounds survey weights anew
        return Study(table, session.edited, session.target)

    def send(self, action, *arguments, takes_away=None):
        """`takes_away` starts the facts that the edit is meant to replace."""
        before = self.now
        try:
            action(session := self.now, *arguments)
        except gv.GranvizError:
            assert self.now.head.revision == before.head.revision, "a refused edit changes nothing"
            return
        after, notice = self.now, " ".join(session.notices)
        for (name, what), word in said(before).items():
            is_meant = takes_away is not None and what.startswith(takes_away)
            is_told = f"“{name}”" in notice and (word in notice or "set aside" in notice)
            assert (name, what) in said(after) or is_meant or is_told, f"{name} lost its {what} in silence"
        try:
            action(self.now, *arguments)
        except gv.GranvizError:
            assert self.now.head.revision == after.head.revision
        assert (self.now.state, self.now.head.revision) == (after.state, after.head.revision), "twice is not once"
        if after.head.revision != before.head.revision:
            self.workspace.history.undo(after.head)
            assert self.now.state == before.state
            self.workspace.history.redo(self.now.head)
            assert self.now.state == after.state

    def stops(self, name):
        """The column's line, and the places where it can be cut."""
        line = line_of(self.now, name)
        return line, [] if line is None else line.tally.values[1:].tolist()

    @rule(name=columns, at=picks)
    def add_cut(self, name, at):
        if stops := self.stops(name)[1]:
            self.send(bin_edits.add_cuts, name, [pick(stops, at)])

    @rule(name=columns, cut=picks, to=picks, how=st.sampled_from(["move", "remove", "pin", "pin", "unpin"]))
    def edit_cut(self, name, cut, to, how):
        line, stops = self.stops(name)
        if stops and line.edges:
            at = pick(line.edges, cut)
            if how == "move":
                self.send(bin_edits.move_cut, name, at, pick(stops, to))
            elif how == "remove":
                self.send(bin_edits.remove_cut, name, at)
            else:
                self.send(bin_edits.pin_cut, name, at, how == "pin", takes_away="pin" if how == "unpin" else None)

    @rule(name=columns, places=st.lists(picks, max_size=4), isolate=st.booleans())
    def type_cuts(self, name, places, isolate):
        line, stops = self.stops(name)
        if stops:
            texts = [line.text(pick(stops, at)) for at in places]
            self.send(
                bin_edits.isolate_value if isolate else bin_edits.type_cuts,
                name,
                ", ".join(texts[: 1 if isolate else 9]),
            )

    @rule(name=columns, at=picks, text=st.sampled_from(["low", "mid", "top"]))
    def rename(self, name, at, text):
        partition = self.now.entry(name).partition
        index = at % len(partition)
        old = partition.names and partition.names[index]
        origin = self.now.entry(name).origin
        self.send(bin_edits.rename_granule, name, identities(partition)[index], text, takes_away=f"name {old}")
        assert replace(self.now.entry(name).origin, chosen=origin.chosen) == origin, "only the name changes"

    @rule(name=columns, at=picks)
    def split(self, name, at):
        self.send(bin_edits.split_bin, name, pick(identities(self.now.entry(name).partition), at))

    @rule(name=columns, which=picks, to=picks)
    def send_aside(self, name, which, to):
        special = pick([None, *self.now.special_values(name)], which)
        host = pick([*identities(self.now.entry(name).partition), "", "missing"], to)
        self.send(bin_edits.send_aside, name, special, host, takes_away="Missing" if host in ("", "missing") else None)

    @rule(levels=st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=3), together=st.booleans())
    def regroup(self, levels, together):
        self.send(bin_edits.regroup, "city", levels, together)

    @rule(name=columns, places=st.lists(picks, min_size=2, max_size=3))
    def merge_on_a_map(self, name, places):
        self.send(bin_edits.merge_granules, name, [pick(self.now.granules(name).labels, at) for at in places])

    @rule(name=columns, at=picks)
    def choose_method(self, name, at):
        self.send(fit_edits.choose_method, name, pick(usable_methods(self.now, name), at))

    @rule(name=columns, trend=st.sampled_from(TRENDS), share=st.sampled_from(["", "2", "10%"]))
    def fit_with_limits(self, name, trend, share):
        self.send(fit_edits.choose_method, name, "optimal")
        self.send(fit_edits.set_limit, name, "trend", trend)
        self.send(fit_edits.set_limit, name, "min_share", share)

    @rule(name=columns, more=st.booleans())
    def step(self, name, more):
        if to := steps_from(self.now.entry(name))[more]:
            self.send(fit_edits.step_bins, name, to)

    @rule(trend=st.sampled_from([None, "monotone"]))
    def bin_all(self, trend):
        def perform(session):
            session.notices += fit_edits.fit_all(session, Request("optimal", 4, trend=trend), unwatched).notices

        self.send(perform)

    @rule(name=columns)
    def reset(self, name):
        self.send(bin_edits.reset_column, name, takes_away=("name", "pin", "scale", "Missing"))

    @rule(text=st.sampled_from(["", "-999", "-999, 25", "89"]))
    def set_special(self, text):
        self.send(special_edits.set_special, "income", text, takes_away="special")

    @rule(text=st.sampled_from(["30", "2024-01-05"]))
    def set_special_everywhere(self, text):
        self.send(special_edits.set_special_everywhere, text, takes_away="special")

    @rule(name=st.sampled_from(["income", "grade"]))
    def change_kind_and_back(self, name):
        before, kind = self.now, self.now.table.reading(name).kind
        self.send(table_edits.set_kind, name, "category", takes_away="special")
        self.send(bin_edits.regroup, name, self.now.table.column(name).labels[:2], True)
        self.send(table_edits.set_kind, name, kind)
        assert self.now.entry(name) == before.entry(name)

    @rule(level=picks, before=picks)
    def reorder(self, level, before):
        levels = self.now.table.column("grade").values
        self.send(table_edits.place_level, "grade", pick(levels, level), pick(levels, before))

    @rule(name=st.sampled_from(["late", "late", "cost", ""]))
    def choose_target(self, name):
        self.send(table_edits.choose_target, name)

    @rule(event=st.sampled_from("01"))
    def set_event(self, event):
        self.send(table_edits.set_event, "late", event)

    @rule(weighting=st.sampled_from(["counts", "survey"]))
    def weigh(self, weighting):
        self.send(table_edits.set_weights, "n", weighting)

    @rule()
    def read_without_a_header_and_back(self):
        before = self.now
        table_edits.reread(self.now, header=0)
        table_edits.reread(self.now, header=1)
        assert self.now.recipe() == before.recipe()

    @rule(name=columns, spec=st.sampled_from(["joint", "alone", "3x2", "4x4"]))
    def adopt_a_grid(self, name, spec):
        self.send(compare_edits.adopt_grid, [name, pick(INPUTS, INPUTS.index(name) + 1)], spec)

    @rule(name=columns, spec=st.sampled_from(["tree:3", "frequency:5", "pool:3", "auto:"]))
    def adopt_a_resolution(self, name, spec):
        self.send(compare_edits.adopt_resolution, name, spec)

    @rule(k=st.integers(2, 3))
    def use_a_mixture(self, k):
        self.send(derived_edits.use_crossings, "income", 3, k)

    @rule(how=st.sampled_from(["adopt", "cut", "move", "name"]), level=levels, other=levels, k=st.integers(2, 4))
    def edit_a_classing(self, how, level, other, k):
        action, *arguments = {
            "adopt": (classing.adopt_groups,),
            "cut": (classing.cut_tree, k),
            "move": (classing.move_to_group, level, other),
            "name": (classing.name_group, level, f"group {k}"),
        }[how]

        def perform(session):
            view = View.of("/classing", "column=city&partners=grade&partners=late")
            vars(view)["session"] = session
            action(view, "city", *arguments)

        self.send(perform, takes_away="name" if how == "name" else None)

    @rule()
    def keep_scales(self):
        self.send(keep_scales, "mca", ["grade", "city"], {})

    @rule(
        name=st.sampled_from(INPUTS[:2]),
        how=st.sampled_from(["name", "add", "move", "remove", "step"]),
        at=picks,
        to=picks,
    )
    def edit_terms(self, name, how, at, to):
        term, stop = pick(terms_of(self.now, name), at), pick(self.stops(name)[1], to)
        action, *arguments = {
            "name": (term_edits.rename_term, term.peak, f"my {to % 3}"),
            "add": (term_edits.add_term, stop),
            "move": (term_edits.move_peak, term.peak, stop),
            "remove": (term_edits.remove_term, term.peak),
            "step": (term_edits.step_terms, 2 + to % 3),
        }[how]
        self.send(action, name, *arguments, takes_away=f"term {term.name}" if how in ("name", "remove") else None)

    @rule(remove=st.booleans())
    def derive(self, remove):
        if remove:
            self.send(derived_edits.remove_derived, "grade + city")
        else:
            self.send(derived_edits.add_joined, ["grade", "city"])

    @rule(span=st.sampled_from(["quarter", "month", "week"]))
    def use_a_span(self, span):
        self.send(bin_edits.use_span, "day", span)

    @rule(cycle=st.sampled_from(["weekday", "day of month"]), places=st.lists(picks, min_size=2, max_size=3))
    def bin_a_cycle(self, cycle, places):
        self.send(derived_edits.add_cycle, "day", cycle)
        name = f"{cycle} of day"
        self.send(bin_edits.merge_granules, name, [pick(self.now.granules(name).labels, at) for at in places])
        self.send(fit_edits.choose_method, name, pick(usable_methods(self.now, name), places[0]))
        assert "Unseen" not in set(self.now.recipe().apply(loans())[name])

    @rule(formula=st.sampled_from(["ratio", "difference"]))
    def add_a_formula(self, formula):
        self.send(derived_edits.add_formula, formula, "cost", "income")

    @rule(at=picks)
    def remove_a_new_column(self, at):
        if derived := self.now.state.derived:
            self.send(derived_edits.remove_derived, pick(derived, at).name)

    @rule(level=st.none() | levels, on=st.booleans(), negated=st.booleans())
    def tick(self, level, on, negated):
        self.send(row_edits.tick_level, "city", level, on, negated)

    @rule(end=st.sampled_from(["low", "high"]), text=st.sampled_from(["", "30", "70"]))
    def type_range(self, end, text):
        self.send(row_edits.type_range, "income", end, text)

    @rule(text=st.sampled_from(["day<2024-08-01", "grade>=Rarely", "late=1", "cost>500"]), leave_out=st.booleans())
    def add_filter(self, text, leave_out):
        self.send(row_edits.add_filter, (text,), leave_out)

    @rule(at=picks)
    def remove_filter(self, at):
        if filters := self.now.state.filters:
            self.send(row_edits.remove_filter, *vars(pick(filters, at)).values())

    @rule(how=st.sampled_from([(), (0.3,), (None, "day>=2024-09-01"), (None, "city=a"), (None, "income>=80")]))
    def hold_out(self, how):
        self.send(row_edits.hold_out_rows, *how)

    @rule(name=columns, reason=st.sampled_from([None, "", "a leak"]))
    def leave_out_or_use(self, name, reason):
        if reason is None:
            self.send(row_edits.use_column, name)
        else:
            self.send(row_edits.leave_out_column, name, reason)

    @rule(how=st.sampled_from(["threshold", "cuts", "level"]), on=st.booleans())
    def make_target(self, how, on):
        action, *arguments = {
            "threshold": (table_edits.type_threshold, "cost", "50" * on),
            "cuts": (table_edits.type_target_cuts, "cost", "45, 55" * on),
            "level": (table_edits.tick_target_level, "late", "0", on),
        }[how]
        self.send(action, *arguments)

    @rule(
        edit=st.sampled_from(
            [
                (model_edits.save_model,),
                (model_edits.remove_model,),
                (model_edits.choose_form, "classic"),
                (model_edits.choose_form, "smooth"),
                (model_edits.type_scale, "pdo", "40"),
                (model_edits.type_scale, "points", "0"),
                (model_edits.keep_selected_columns,),
                (model_edits.keep_all_columns,),
                (model_edits.find_pairs, True),
                (model_edits.adopt_own_grains,),
                (model_edits.cut_finer, "income"),
                (model_edits.type_score_cuts, "480, 500"),
                (model_edits.move_score_cut, 480, 470),
                (model_edits.remove_score_cut, 500),
                (model_edits.add_score_cut, 490),
            ]
        )
    )
    def edit_the_model(self, edit):
        self.send(*edit)

    @rule(name=columns, on=st.booleans(), in_a_pair=st.booleans())
    def tick_in_the_model(self, name, on, in_a_pair):
        if in_a_pair:
            self.send(model_edits.tick_pair, (name, pick(INPUTS, INPUTS.index(name) + 1)), on)
        else:
            self.send(model_edits.tick_model_column, name, on)

    @invariant()
    def a_saved_model_is_fresh_and_gives_the_exported_points(self):
        session, fresh = self.now, self.uncached()
        if (recipe := session.recipe()).model is not None:
            fresh = Study(fresh.table.leaving_out(session.table.left_out), session.edited, session.target)
            fitted = fitted_model(fresh, session.model_choices)
            assert recipe.model.with_score_cuts(None) == fitted.model
            exported = pd.read_csv(io.BytesIO(b"".join(exports.binned_csv(session, "index", all_rows=True))))
            assert exported["points"].tolist() == fitted.points(session.rows.whole).tolist()

    @invariant()
    def a_trend_that_is_shown_holds(self):
        session = self.now
        for name in INPUTS[:3]:
            if (request := standing_request(session, name)) and request.trend:
                partition = session.entry(name).partition
                table = gv.summary(session.table, name, partition, session.target).table[: len(partition)]
                steps = table["rate" if "rate" in table else "mean"].dropna().diff().dropna().round(9)
                signs = "".join("+" if step > 0 else "-" for step in steps if step)
                shape = "".join(sign for at, sign in enumerate(signs) if signs[at - 1 : at] != sign)
                assert not shape or shape in SHAPES[request.trend]

    @invariant()
    def pages_and_exports_agree_and_cached_results_are_fresh(self):
        session, fresh = self.now, self.uncached()
        table, exported = fresh.table, pd.read_csv(io.BytesIO(b"".join(exports.binned_csv(session, "index"))))
        if "held_out" in exported:
            is_shared_out = session.rows.holding.share and table.weighting == "counts"
            exported = exported[exported["held_out"] < (exported["n"] if is_shared_out else 1)]
        for name in INPUTS:
            on_bins, in_analyses = (
                stats_of(session, name)[0],
                session.granule_numbers(name)[session.granules(name).codes],
            )
            assert name not in exported if name in session.left_out else exported[name].tolist() == in_analyses.tolist()
            np.testing.assert_allclose(np.bincount(in_analyses, table.weights, len(on_bins)), on_bins, atol=1e-9)
            np.testing.assert_array_equal(stats_of(session, name), stats_of(fresh, name))
            assert bins.chances(session, name) == bins.chances(fresh, name)

    @rule(name=columns)
    def a_cached_rank_is_fresh(self, name):
        assert strength(self.now, name) == strength(self.uncached(), name)

    @invariant()
    def export_then_import_changes_nothing(self):
        before = self.now
        recipe_edits.import_recipe(self.now, gv.Recipe.from_json(exported := before.recipe().to_json()))
        after = self.now
        assert (after.recipe().to_json(), said(after), after.target) == (exported, said(before), before.target)
        assert all(after.granules(name).labels == before.granules(name).labels for name in before.names)
        if after.head.revision != before.head.revision:
            self.workspace.history.undo(after.head)


def play(n_sequences):
    limits = settings(
        max_examples=n_sequences,
        stateful_step_count=20,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Editing, settings=limits)


def test_no_sequence_of_edits_loses_or_contradicts_anything():
    play(20)


def test_it_catches_new_granules_that_replace_what_the_user_said(monkeypatch):
    """As adopting a grid or retyping cuts once did."""
    monkeypatch.setattr(
        session_module, "carried", lambda old, partition, origin, **_: replace(old, partition=partition, origin=origin)
    )
    monkeypatch.setattr(session_module, "losses", lambda old, new: [])
    with pytest.raises(AssertionError, match="in silence"):
        play(50)
