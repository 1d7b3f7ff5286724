"""What every page has: notices, the Export menu, the links to other pages, and a layout for small windows."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

DROP = """(zone, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "recipe.json"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_what_an_edit_could_not_keep_is_said_and_outlasts_the_next_gesture(tab):
    tab.load("german_credit").act("type_cuts", column="age", value="26, 35")
    tab.visit("/bins", column="age")
    tab.type("Name of bin 2", "middling")
    notice = tab.type("Cuts", "50").locator("#notice")
    expect(notice).to_contain_text("middling")
    tab.click("duration")
    notice.get_by_text("middling").click()
    expect(notice).to_be_hidden()


def test_a_dropped_recipe_is_imported_with_its_notice(tab):
    tab.load(pd.DataFrame({"x": range(20), "gone": range(20)})).act("type_cuts", column="x", value="7")
    tab.visit("/").get_by_text("Export", exact=True).click()
    recipe = tab.download("Recipe as JSON").read_text()
    page = tab.load(pd.DataFrame({"x": range(30)})).visit("/")
    page.get_by_text("Export", exact=True).click()
    page.get_by_text("Import a recipe").evaluate(DROP, recipe)
    expect(tab.settle().locator("#notice")).to_contain_text("gone")
    assert tab.choices["w"] == [tab.workspace]
    tab.click("Bins", "link")
    assert tab.bin_rows() == [7, 23]


def test_a_refused_export_says_why(tab):
    page = tab.load(pd.DataFrame({"id": [f"row {index}" for index in range(50)]})).visit("/")
    page.get_by_text("Export", exact=True).click()
    expect(tab.click("Excel workbook", "link").locator("#notice")).to_contain_text("only identifiers")
    assert ["400" in problem for problem in tab.problems] == [True]
    tab.problems.clear()


def test_each_page_is_as_it_was_left(tab):
    page = tab.load("penguins", "species").visit("/dependency")
    changes = {
        "Dependency": lambda: tab.click("year", "switch"),
        "Compare": lambda: tab.click("Two columns"),
        "Fuzzy": lambda: tab.click("Summaries"),
        "Bins": lambda: tab.select("Bars", "density of each bin"),
    }
    left = {}
    for name, change in changes.items():
        before = tab.click(name, "link", exact=True).inner_html("#page")
        assert change().inner_html("#page") != before
        left[name] = (tab.choices, page.inner_text("main"))
    for name in changes:
        tab.click(name, "link", exact=True)
        assert (tab.choices, page.inner_text("main")) == left[name]
