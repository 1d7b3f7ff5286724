"""Takes the manual's screenshots."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, Tab, launch


def take(tab):
    def shot(name, path, **choices):
        tab.visit(path, **choices).wait_for_timeout(1000)
        tab.page.screenshot(path=Path(__file__).parent / f"{name}.png")

    tab.load("german_credit", "credit_risk").act("type_cuts", column="age", value="26, 35, 53")
    shot("bins", "/bins", column="age")
    shot("compare", "/compare", column="duration_months")
    shot("dependency", "/dependency", known=["checking_status", "credit_history", "duration_months", "age"])
    tab.load("penguins", "bill_depth_mm")
    shot("overview", "/overview")
    tab.load("automobile", "price")
    shot("maps", "/maps", view="multiple")
    shot("variables", "/variables")
    shot("classing", "/classing", k=6, partners=["price", "body_style", "drive_wheels"])
    tab.load("motorcycle", "acceleration")
    shot("fuzzy", "/fuzzy", view="rules", step=5)
    shot("tour", "/tour", demo="checkerboard", at="Both together")
    tab.load("german_credit", "credit_risk")
    shot("data", "/")
    tab.act("bin_all")
    tab.visit("/overview", view="columns", at="now").wait_for_selector("text=automatic >> nth=3")
    shot("model", "/model")
    shot("validate", "/validate")


with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
    server = Server(home)
    try:
        take(Tab(launch(playwright).new_context(viewport={"width": 1440, "height": 900}), server))
    finally:
        server.kill()
