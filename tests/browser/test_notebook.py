"""The example notebook in a real kernel, with its dashboard in a real browser."""

import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import nbformat
import pytest
from jupyter_core.utils import ensure_event_loop
from nbclient import NotebookClient
from playwright.sync_api import expect

from tests.browser.driver import IS_IDLE_WITHIN
from tests.helpers import ROOT

PICTURE = "application/vnd.plotly.v1+json"


@pytest.fixture
def notebook():
    return nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)


@pytest.fixture
def run(notebook, tmp_path, monkeypatch):
    """Runs some code in the kernel, and gives what it showed. The client has a thread, since Playwright has a loop."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    scratch = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=notebook.metadata)
    client = NotebookClient(scratch, timeout=120)
    kernel = client.setup_kernel(cwd=tmp_path)

    def shown_by(source):
        cell = thread.submit(client.execute_cell, nbformat.v4.new_code_cell(source), 0).result()
        return [output.get("data", {"stream": output.get("text")}) for output in cell.outputs]

    with ThreadPoolExecutor(1) as thread:
        thread.submit(kernel.__enter__).result()
        yield shown_by
        thread.submit(kernel.__exit__, None, None, None).result()
        thread.submit(ensure_event_loop).result().close()


def test_it_is_stored_without_outputs(notebook):
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_it_goes_from_a_frame_to_an_edit_in_the_browser_and_back(notebook, run, browser):
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    loading, *analyses, exploring, edited, coding, closing = cells
    assert run(loading) == []
    for source in analyses:
        picture, table = run(source)
        assert picture[PICTURE]["data"]
        assert "<table" in table["text/html"]

    (dashboard,) = run(exploring)
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(dashboard["text/html"].partition("</iframe>")[2])
        url = page.get_by_role("link", name="Open in a tab").get_attribute("href")
        page.goto(url)
        page.get_by_role("link", name="Bins", exact=True).click()
        page.locator("aside").get_by_text("age", exact=True).click()
        assert page.evaluate(IS_IDLE_WITHIN, 60)
        page.get_by_role("textbox", name="Cuts").fill("26, 35, 53")
        page.keyboard.press("Enter")
        expect(page.locator("[data-live^='cell-rows']")).to_have_text(["190", "358", "356", "96"], timeout=30_000)

    picture, table = run(edited)
    assert [note["text"] for note in picture[PICTURE]["layout"]["annotations"]] == ["26", "35", "53"]
    assert "35 to 52" in table["text/html"]
    run(coding)
    assert run("coded.groupby('age').size().sort_values().tolist()") == [{"text/plain": "[96, 190, 356, 358]"}]
    run(closing)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(url).port))
