import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from softcmp.cli.main import main


class Shell:
    """Runs softcmp in a scratch folder."""

    def save(self, name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")

    def run(self, command, stdin=None):
        return CliRunner().invoke(main, shlex.split(command), stdin, catch_exceptions=False)

    def compare(self, arguments, stdin=None):
        result = self.run(f"compare {arguments} --format json", stdin)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)["comparisons"]

    def refused(self, command):
        result = self.run(command)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """A folder with labels, and memberships in another order, whose ARI is 8/35."""
    monkeypatch.chdir(tmp_path)
    shell = Shell()
    shell.save("labels.csv", "plot,survey\np1,dry\np2,dry\np3,wet\np4,wet\n")
    shell.save("fcm.csv", ",A,B\np3,.25,.75\np1,.75,.25\np4,.25,.75\np2,.75,.25\n")
    return shell
