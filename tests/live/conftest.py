import tempfile

import pytest

from examples.home_writer import HomeWriter


@pytest.fixture
def home(tmp_path):
    return HomeWriter(tmp_path / "home")


@pytest.fixture
def temporary_folder(tmp_path, monkeypatch):
    """Where the private copies go, in this process and in any that it starts."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
