"""Runs Python programs in a new interpreter."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

TIMEOUT_SECONDS = 300

requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="requires /proc and fork")
requires_default_allocator = pytest.mark.skipif(
    "FASTONMI_SANITIZERS" in os.environ, reason="the sanitizer replaces the allocator"
)


def run_program(*fragments, preamble="import numpy as np, fastonmi as fo"):
    """Run preamble and the source fragments as one program, and return its stdout split at whitespace."""
    program = "\n".join(map(dedent, [preamble, *fragments]))
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()
