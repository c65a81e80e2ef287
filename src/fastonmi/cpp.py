"""The C++ interface, as `fastonmi --nmi-cpp` and `fastonmi --cxxflags` print it."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path

__all__ = ["cxxflags", "nmi_cpp"]

_INCLUDE_DIRECTORY = Path(__file__).absolute().parent / "include"
_LOCAL_INCLUDE_PATTERN = re.compile(r'^#include "(.+)"$', re.MULTILINE)


def nmi_cpp() -> str:
    """Return a self-contained replacement for NMI.cpp, which a program can include or compile separately.

    Returns:
        The C++ source code. It depends only on the C++ standard library.

    Example:
        >>> from fastonmi import cpp
        >>> "double NMI_max(" in cpp.nmi_cpp()
        True
    """
    return _expand_includes("NMI.cpp")


def cxxflags() -> str:
    """Return the compiler flags for a program that includes fastonmi.hpp.

    Returns:
        The `-I` flag of the header's directory, quoted for a POSIX shell if the path contains whitespace.

    Example:
        >>> from fastonmi import cpp
        >>> "-I" in cpp.cxxflags()
        True
    """
    include_flag = f"-I{_INCLUDE_DIRECTORY.as_posix()}"
    if any(character.isspace() for character in include_flag):
        hint = 'use eval "g++ main.cpp $(fastonmi --cxxflags)"'
        print(f"fastonmi: the include path contains whitespace; {hint}", file=sys.stderr)
        return shlex.quote(include_flag)
    return include_flag


def _expand_includes(file_name: str) -> str:
    """Return the source of file_name, with each `#include "header"` recursively replaced by that header."""
    source = (_INCLUDE_DIRECTORY / file_name).read_text("ascii").rstrip()
    return _LOCAL_INCLUDE_PATTERN.sub(lambda match: _expand_includes(match[1]), source)
