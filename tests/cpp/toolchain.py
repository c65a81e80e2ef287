"""Compiles and runs the C++ test programs.

FASTONMI_CXX replaces the default compilers with one command, and FASTONMI_EMULATOR runs its executables.
"""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from fastonmi import cpp

SOURCE_DIRECTORY = Path(__file__).parent
INCLUDE_FLAG = f"-I{Path(cpp.__file__).parent / 'include'}"
WARNING_FLAGS = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
COMPILERS = [os.environ["FASTONMI_CXX"]] if "FASTONMI_CXX" in os.environ else ["g++", "clang++"]
EMULATOR = shlex.split(os.environ.get("FASTONMI_EMULATOR", ""))
# ci/sanitizers.sh preloads a sanitizer runtime for Python, which conflicts with the runtimes of these executables.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("LD_PRELOAD", "ASAN_OPTIONS")}


def run_compiler(compiler, directory, *arguments):
    """Run compiler in directory with warnings as errors, and return the completed process."""
    command = shlex.split(compiler)
    if not shutil.which(command[0]):
        pytest.skip(f"requires {command[0]}")
    command += [*WARNING_FLAGS, *arguments]
    return subprocess.run(command, cwd=directory, env=ENVIRONMENT, capture_output=True, text=True)


def build_executable(compiler, directory, *arguments):
    """Compile and link the sources among arguments, and return the path of the executable."""
    process = run_compiler(compiler, directory, *arguments, "-o", "program.exe")
    assert (process.returncode, process.stderr) == (0, "")
    return directory / "program.exe"


def run_executable(executable, *arguments, input_text=""):
    command = [*EMULATOR, executable, *arguments]
    return subprocess.run(command, input=input_text, env=ENVIRONMENT, capture_output=True, text=True, timeout=120)


def skip_unless_flags_are_supported(compiler, directory, *flags):
    """Skip the test unless an empty program builds and runs with flags."""
    (directory / "empty.cpp").write_text("int main() {}\n")
    process = run_compiler(compiler, directory, *flags, "empty.cpp", "-o", "empty.exe")
    if process.returncode or run_executable(directory / "empty.exe").returncode:
        pytest.skip(f"{compiler} does not support {' '.join(flags)}")
