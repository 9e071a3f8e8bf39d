import pytest
from typer.testing import CliRunner

from cxrdraft import cli
from fast_model import commands_use_fast, drafter


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command with a data folder of its own, and returns what it printed."""
    monkeypatch.setenv("CXRDRAFT_DATA_DIR", str(tmp_path / "data"))

    def invoke(*arguments):
        result = CliRunner().invoke(cli.build(), list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke
