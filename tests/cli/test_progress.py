"""Tests the progress bars of the command."""

import re
import sys

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._utils.progress import show_kernel_progress


def test_progress_bar_requires_terminal_stderr(cli, monkeypatch):
    monkeypatch.setattr("fastonmi._utils.progress.DELAY_SECONDS", 0)
    assert cli.run_command("x y y y").stderr == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/3" in cli.run_command("x y y y").stderr


def test_progress_bar_is_disabled_if_records_stream_to_terminal(cli, monkeypatch):
    monkeypatch.setattr("fastonmi._utils.progress.DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/2" in cli.run_command("x y y --json").stderr
    assert "0/3" in cli.run_command("--all-pairs x y").stderr
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "0/2" in cli.run_command("x y y").stderr
    assert "0/2" not in cli.run_command("x y y --json").stderr
    assert "0/2" not in cli.run_command("x y y --matches -").stderr


def test_progress_bar_reports_kernel_percentage(capsys, monkeypatch):
    monkeypatch.setattr("fastonmi._utils.progress.KERNEL_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    write_stderr = sys.stderr.write

    # Computing omega for this cover takes minutes, so interrupt it at the first nonzero percentage.
    def interrupt_on_progress(text):
        write_stderr(text)
        if re.search(r"omega: +[1-9]\d*%", text):
            raise KeyboardInterrupt

    monkeypatch.setattr(sys.stderr, "write", interrupt_on_progress)
    cover = fo.Cover.from_matrix(np.random.default_rng(0).random((30, 300_000)) < 0.5, nodes="columns")
    with pytest.raises(KeyboardInterrupt), show_kernel_progress("omega"):
        fo.compare(cover, cover).to_dict(["omega"])
    assert "omega:   0%" in capsys.readouterr().err
