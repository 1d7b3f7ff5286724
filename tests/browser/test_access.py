"""Every page by keyboard, in both colour schemes, with a target and without."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PAGES = ("/", "/bins", "/compare", "/dependency", "/maps", "/classing", "/variables", "/fuzzy", "/validate", "/tour")
# What sends an intent on a click must take the focus, or hold something that does. A tile of the treemap has a button.
UNREACHABLE = """[...document.querySelectorAll("[data-do]:not(.treemap g)")]
    .filter((control) => control.tabIndex < 0 && !control.querySelector("input, select"))
    .map((control) => control.outerHTML.slice(0, 120))"""


@pytest.mark.parametrize(("scheme", "target"), [("light", "species"), ("dark", None)])
def test_axe_finds_nothing_serious_and_every_control_takes_the_focus(new_tab, scheme, target):
    tab, found = new_tab(color_scheme=scheme).load("penguins", target), []
    tab.visit("/")
    for path in PAGES:
        tab.page.locator(f"nav a[href^='{path}?']").press("Enter")
        expect(tab.page.locator("nav a.current")).to_have_attribute("href", f"{path}?w={tab.workspace}")
        page = tab.settle()
        expect(page.locator("main :is(svg, table)").first).to_be_visible()
        violations = Axe().run(page).response["violations"]
        found += [
            (path, own["id"], own["nodes"][0]["html"]) for own in violations if own["impact"] in ("serious", "critical")
        ]
        found += [(path, "keyboard", html) for html in page.evaluate(UNREACHABLE)]
    assert found == []
