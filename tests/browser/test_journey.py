import pandas as pd
from playwright.sync_api import expect

import granviz as gv
from tests.helpers import ROOT


def test_from_upload_to_export_and_through_a_restart(new_tab, own_server):
    tab = new_tab(own_server)
    page = tab.page
    page.goto(own_server.url)
    page.set_input_files("main input[type=file]", ROOT / "data" / "german_credit.csv")
    tab.click("credit_risk", exact=True)
    expect(page.locator(".finding").first).to_contain_text("checking_status")
    tab.turn_to("Data")
    tab.workspace = tab.choices["w"][0]
    expect(page.locator("#columns tr", has_text="credit_amount")).to_contain_text("921")

    tab.click("age", exact=True)
    tab.type("Cuts", "26, 35, 53")
    assert tab.bin_rows() == [190, 358, 356, 96]
    assert tab.texts("[data-live='score-iv.0']") == ["0.113"]
    tab.click("Dependency", "link")
    gamma = page.inner_text("#gamma")
    tab.click("Maps", "link")
    places = tab.points()

    tab.click("Bins", "link")
    sent, revision = len(tab.requests), int(page.get_attribute("header", "data-revision"))
    tab.grab(page.get_by_role("slider").nth(1), across=130)
    cut, dragged = int(page.get_by_role("slider").nth(1).get_attribute("aria-valuenow")), tab.bin_rows()
    ages = pd.read_csv(ROOT / "data" / "german_credit.csv")["age"]
    assert cut > 35
    assert dragged == [190, ages.between(26, cut - 1).sum(), ages.between(cut, 52).sum(), 96]
    live = tab.texts("#bin-table td[data-live], #scores strong")
    assert len(tab.requests) == sent
    tab.release()
    assert [url for url in tab.requests[sent:] if "/api/" in url] == [f"{own_server.url}/api/intent"]
    assert int(page.get_attribute("header", "data-revision")) == revision + 1
    assert tab.texts("#bin-table td[data-live], #scores strong") == live

    assert tab.click("Dependency", "link").inner_text("#gamma") != gamma
    tab.click("Maps", "link")
    assert tab.points()["age", f"26 to {cut - 1}"] != places["age", "26 to 34"]

    tab.click("Classing", "link")
    tab.select("Column", "purpose")
    n_groups = int(page.get_by_role("slider").get_attribute("aria-valuenow"))
    tab.click("Use these groups")
    tab.click("Bins", "link")
    assert len(tab.bin_rows()) == n_groups < 10
    tab.click("Undo the classing of purpose")
    assert len(tab.bin_rows()) == 10

    own_server.kill()
    own_server.start()
    tab.visit("/bins", column="age")
    assert tab.bin_rows() == dragged
    tab.click("Redo the classing of purpose")
    page.get_by_text("Export", exact=True).click()
    recipe = gv.Recipe.load(tab.download("Recipe as JSON"))
    assert (recipe["age"].points, len(recipe["purpose"])) == ((26, cut, 53), n_groups)
    page.get_by_text("Export", exact=True).click()
    assert pd.read_csv(tab.download("Table as CSV"))["age"].value_counts()[recipe["age"].labels[:4]].tolist() == dragged
