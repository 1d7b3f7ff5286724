import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, Tab, launch


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("home"))
    yield running
    running.kill()


@pytest.fixture
def own_server(home):
    running = Server(home)
    yield running
    running.kill()


@pytest.fixture
def new_tab(browser, server):
    """Every test also checks that its tabs had no console error, and asked no other host."""
    tabs = []

    def open_tab(on=server, **options):
        tabs.append(Tab(browser.new_context(viewport={"width": 1440, "height": 900}, **options), on))
        return tabs[-1]

    yield open_tab
    problems = [problem for tab in tabs for problem in tab.problems]
    for tab in tabs:
        tab.page.context.close()
    assert problems == []


@pytest.fixture
def tab(new_tab):
    return new_tab()
