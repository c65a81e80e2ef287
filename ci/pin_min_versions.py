"""Prints the build, runtime and optional requirements in pyproject.toml, each pinned to its lower bound."""

import re
from itertools import chain
from pathlib import Path

import tomllib

PYPROJECT_PATH = Path(__file__).parent.parent / "pyproject.toml"


def pin_requirement(requirement):
    """Return NAME==VERSION for NAME>=VERSION. Raise ValueError for any other form, which CI could not test."""
    if not re.fullmatch(r"[\w.-]+>=[\d.]+", requirement):
        raise ValueError(f"a requirement must have the form NAME>=VERSION; got {requirement!r}")
    return requirement.replace(">=", "==")


def main():
    pyproject = tomllib.loads(PYPROJECT_PATH.read_text("utf-8"))
    project = pyproject["project"]
    requirements = chain(
        pyproject["build-system"]["requires"], project["dependencies"], *project["optional-dependencies"].values()
    )
    print(*map(pin_requirement, requirements), sep="\n")


if __name__ == "__main__":
    main()
