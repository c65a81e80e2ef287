"""Tests that programs build with the printed NMI.cpp and with fastonmi.hpp."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from fastonmi import cpp
from fastonmi._cli import main
from tests.cpp.toolchain import (
    COMPILERS,
    INCLUDE_FLAG,
    SOURCE_DIRECTORY,
    build_executable,
    run_executable,
    skip_unless_flags_are_supported,
)

STANDARD_HEADERS = {"algorithm", "cfloat", "climits", "cmath", "cstdio", "cstdlib", "set", "stdexcept", "stdint.h"}
STANDARD_HEADERS |= {"string", "vector"}


@pytest.fixture
def project_directory(tmp_path, capsys):
    """A directory with the test programs and the output of `fastonmi --nmi-cpp`."""
    for source_path in SOURCE_DIRECTORY.glob("*.cpp"):
        shutil.copy(source_path, tmp_path)
    assert main(["--nmi-cpp"]) == 0
    (tmp_path / "NMI.cpp").write_text(capsys.readouterr().out)
    return tmp_path


def test_nmi_cpp_includes_only_standard_headers():
    assert set(re.findall(r"^#include .(.+).$", cpp.nmi_cpp(), re.MULTILINE)) <= STANDARD_HEADERS


def test_nmi_cpp_uses_no_compiler_extension():
    reserved_identifiers = set(re.findall(r"\b(?:__|_[A-Z])\w+|#pragma", cpp.nmi_cpp()))
    assert reserved_identifiers == {"__cpp_exceptions", "__EXCEPTIONS", "_CPPUNWIND"}


def test_nmi_cpp_is_independent_of_installation_path(tmp_path, monkeypatch):
    expected = cpp.nmi_cpp()
    monkeypatch.setattr(cpp, "_INCLUDE_DIRECTORY", shutil.copytree(cpp._INCLUDE_DIRECTORY, tmp_path / "include"))
    assert cpp.nmi_cpp() == expected


def test_cxxflags_prints_only_include_directory(capsys):
    assert main(["--cxxflags"]) == 0
    [include_flag] = shlex.split(capsys.readouterr().out)
    assert Path(include_flag.removeprefix("-I"), "fastonmi.hpp").is_file()


def test_cxxflags_quotes_path_with_whitespace(monkeypatch, capsys):
    monkeypatch.setattr(cpp, "_INCLUDE_DIRECTORY", Path("/user site/include"))
    assert shlex.split(cpp.cxxflags()) == ["-I/user site/include"]
    assert "use eval" in capsys.readouterr().err


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    "arguments",
    [
        "-DINCLUDE_NMI_CPP second_unit.cpp",
        "-DINCLUDE_NMI_CPP -std=c++98 -fno-exceptions",
        "-O2 NMI.cpp",  # The optimizer must not discard the inline functions that NMI.cpp does not call.
    ],
)
def test_program_for_original_nmi_cpp_builds_unmodified(compiler, arguments, project_directory):
    executable = build_executable(compiler, project_directory, "drop_in.cpp", *arguments.split())
    assert run_executable(executable).returncode == 0


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("standard", ["c++11", "c++14", "c++17", "c++20"])
def test_header_and_nmi_cpp_link_into_one_program(compiler, standard, project_directory):
    arguments = [f"-std={standard}", "header_api.cpp", "second_unit.cpp", *shlex.split(cpp.cxxflags())]
    assert run_executable(build_executable(compiler, project_directory, *arguments)).returncode == 0


@pytest.mark.parametrize("compiler", COMPILERS)
def test_error_aborts_with_message_if_exceptions_are_disabled(compiler, project_directory):
    arguments = ["-std=c++11", "-fno-exceptions", INCLUDE_FLAG, "invalid_partition.cpp"]
    process = run_executable(build_executable(compiler, project_directory, *arguments))
    assert process.returncode != 0
    assert process.stderr.startswith("fastonmi: VI requires two partitions")


@pytest.mark.parametrize("sanitizer_flags", [[], ["-fsanitize=thread"]], ids=["plain", "thread_sanitizer"])
def test_concurrent_calls_equal_serial_call(sanitizer_flags, project_directory):
    flags = ["-std=c++11", "-pthread", *sanitizer_flags]
    skip_unless_flags_are_supported(COMPILERS[0], project_directory, *flags)
    executable = build_executable(COMPILERS[0], project_directory, *flags, INCLUDE_FLAG, "concurrent_calls.cpp")
    process = run_executable(executable)
    assert (process.returncode, process.stderr) == (0, "")


def test_memory_is_independent_of_largest_node_id(project_directory):
    executable = build_executable(COMPILERS[0], project_directory, "-std=c++11", INCLUDE_FLAG, "allocated_bytes.cpp")
    for node_id in (3, 10**6, 2**31 - 1, -(2**31)):
        assert 0 < int(run_executable(executable, str(node_id)).stdout) < 4096
