"""Generators, reference implementations and helpers that the tests share."""

from pathlib import Path

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
PROJECT_ROOT = Path(__file__).parents[2]
