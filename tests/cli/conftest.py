from pathlib import Path

import pytest

from tests.utils.cli import CliRunner

INPUT_FILE_CONTENTS = {
    "x": "0 1 2 3\n3 4 5 6\n",
    "y": "0 1 2\n3 4 5 6 7\n",
    "labels_x": "0\n0\n1\n1\n",
    "labels_y": "0\n1\n0\n1\n",
    "table": "id,a,b\n0,0,0\n1,0,1\n2,1,0\n3,1,1\n",
    "item_lists": "9\nA 0+1+2+3\nB 3+4+5+6\n",
    "malformed": '1 2\n"3\n',
    "disjoint": "10 11\n12 13 14\n",  # No node ID occurs in "x" or "y".
    "keyed": "1 0 1 2\n2 2 3\n3 4 5\n",  # The first field of each row is a community key.
}


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    """Write INPUT_FILE_CONTENTS to a temporary working directory."""
    monkeypatch.chdir(tmp_path)
    for file_name, content in INPUT_FILE_CONTENTS.items():
        Path(file_name).write_text(content)


@pytest.fixture
def cli(capsys):
    return CliRunner(capsys)
