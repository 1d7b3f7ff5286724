import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from granviz.cli import main
from granviz.errors import GranvizError
from granviz.safe_files import replacing
from tests.helpers import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="modes, links and pipes are those of POSIX")
SQL = ["sql", str(ROOT / "tests" / "formats" / "recipe-1.json"), "-o"]


def mode(path):
    return path.stat().st_mode & 0o777


def refuse(*_, **__):
    raise PermissionError(13, "Permission denied")


@pytest.fixture
def private(tmp_path):
    path = tmp_path / "out.sql"
    path.write_text("old")
    path.chmod(0o600)
    return path


@pytest.mark.parametrize("old_mode", [0o600, 0o640, 0o400, 0o775])
def test_a_file_keeps_its_mode_and_gets_a_new_time(private, old_mode):
    private.chmod(old_mode)
    os.utime(private, (0, 0))
    assert main([*SQL, str(private)]) == 0
    assert (mode(private), private.read_text()[:6]) == (old_mode, "SELECT")
    assert private.stat().st_mtime > 0


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    assert main([*SQL, str(tmp_path / ("n" * 255))]) == 0
    assert mode(tmp_path / ("n" * 255)) == mode(tmp_path / "usual")


@pytest.mark.parametrize("dangling", [False, True])
def test_a_link_is_kept_and_its_file_written(private, tmp_path, dangling):
    link = tmp_path / "links" / "latest.sql"
    link.parent.mkdir()
    link.symlink_to("../out.sql")
    if dangling:
        private.unlink()
    assert main([*SQL, str(link)]) == 0
    assert link.readlink() == Path("../out.sql")
    assert private.read_text().startswith("SELECT")
    assert dangling or mode(private) == 0o600


def test_the_draft_is_private_and_a_failure_leaves_the_old_file(private):
    def fail_halfway():
        with replacing(private) as draft:
            draft.write_text("half")
            raise ValueError(oct(mode(draft)))

    with pytest.raises(ValueError, match="0o600"):
        fail_halfway()
    assert [path.read_text() for path in private.parent.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root may give a file away")
def test_owner_and_group_are_kept_or_else_the_group_loses_its_rights(private, monkeypatch):
    os.chown(private, 1234, 4321)
    private.chmod(0o640)
    assert main([*SQL, str(private)]) == 0
    assert (private.stat().st_uid, private.stat().st_gid, mode(private)) == (1234, 4321, 0o640)
    monkeypatch.setattr(os, "chown", refuse)
    assert main([*SQL, str(private)]) == 0
    assert mode(private) == 0o600


def test_a_named_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as reader:
        received = reader.submit(pipe.read_text)
        assert main([*SQL, str(pipe)]) == 0
    assert received.result().startswith("SELECT")
    assert pipe.is_fifo()


def test_standard_output_may_be_named_and_may_be_a_log(private):
    with private.open("a") as log:
        subprocess.run([sys.executable, ROOT / "app.py", *SQL, "/dev/stdout"], stdout=log, check=True)
    assert private.read_text().startswith("oldSELECT")


def test_a_read_only_folder_is_named(private, monkeypatch):
    monkeypatch.setattr(Path, "touch", refuse)  # a folder's mode would not stop root
    with pytest.raises(GranvizError, match=f"you may not add files to .*{private.parent.name}"), replacing(private):
        pass
    assert private.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "Is a directory"), ("absent/out", "No such file"), ("out.sql/out", "Not a directory"), ("loop", "Too many")],
)
def test_what_cannot_be_written_is_explained(private, capsys, name, cause):
    (private.parent / "loop").symlink_to("loop")
    assert main([*SQL, str(private.parent / name)]) == 1
    assert cause in capsys.readouterr().err
