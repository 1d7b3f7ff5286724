import re
import shutil

import pytest

from tests.helpers import ROOT

PAGES = [
    path
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), ROOT / "tests/formats/examples-0.1.0.md"]
    if "```python" in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda path: path.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)), names)
    assert "gv" in names
