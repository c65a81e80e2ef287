"""Runs the examples in the README, the manual and the docstrings.

The examples of a Markdown page are its `pycon` and `console` blocks. A `cpp` block is written to main.cpp.
"""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fastonmi as fo
from fastonmi import cpp
from tests.utils import PROJECT_ROOT

# The groups are a command after the "$ " prompt and its output lines.
SHELL_EXAMPLE_PATTERN = re.compile(r"^\$ (.*)\n((?:[^$].*\n)*)", re.MULTILINE)


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def parametrize_pages(language):
    """Return a mark that parametrizes page over the Markdown files that have a code block in language."""
    all_pages = [PROJECT_ROOT / "README.md", *sorted(PROJECT_ROOT.glob("docs/*.md"))]
    matching_pages = [page for page in all_pages if extract_code_blocks(page, language)]
    assert matching_pages
    return pytest.mark.parametrize("page", matching_pages, ids=lambda page: page.name)


def collect_public_api():
    """Return the exported callables and the public members of Cover and Comparison, keyed by name."""
    public_api = {}
    for module in (fo, cpp):
        public_api |= {name: value for name in module.__all__ if callable(value := getattr(module, name))}
    for cls in (fo.Cover, fo.Comparison):
        public_api |= {f"{cls.__name__}.{name}": getattr(cls, name) for name in dir(cls) if not name.startswith("_")}
    return public_api


PUBLIC_API = collect_public_api()


def assert_doctests_pass(text, namespace, test_name):
    parsed_doctest = doctest.DocTestParser().get_doctest(text, namespace, test_name, test_name, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(parsed_doctest)
    assert result.attempted
    assert not result.failed


@pytest.fixture(autouse=True)
def example_environment(tmp_path, monkeypatch):
    """Copy examples/ to a temporary working directory, and prepend the interpreter's directory to PATH."""
    shutil.copytree(PROJECT_ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@parametrize_pages("pycon")
def test_python_examples_produce_documented_output(page):
    text = "\n".join(extract_code_blocks(page, "pycon"))
    for module_name in re.findall(r">>> (?:import|from) (\w+)", text):
        pytest.importorskip(module_name)
    if ".plot(" in text:
        pytest.importorskip("matplotlib")
    assert_doctests_pass(text, {}, page.name)


@pytest.mark.parametrize("api_name", [name for name, value in PUBLIC_API.items() if inspect.isfunction(value)])
def test_docstring_describes_parameters_and_return_value(api_name):
    function = PUBLIC_API[api_name]
    docstring = inspect.getdoc(function)
    assert "Returns:" in docstring
    for parameter in inspect.signature(function).parameters.keys() - {"self"}:
        assert re.search(rf"^ +[\w, *]*\b{parameter}\b[\w, ]*:", docstring, re.MULTILINE), parameter


@pytest.mark.parametrize("api_name", PUBLIC_API)
def test_docstring_has_passing_example(api_name):
    docstring = inspect.getdoc(PUBLIC_API[api_name])
    if "matplotlib" in docstring:
        pytest.importorskip("matplotlib")
    assert_doctests_pass(docstring, {"fo": fo}, api_name)


@pytest.mark.skipif(os.name != "posix", reason="the examples require a POSIX shell")
@parametrize_pages("console")
def test_shell_examples_produce_documented_output(page):
    for source in extract_code_blocks(page, "cpp"):
        Path("main.cpp").write_text(source)
    transcript = "".join(extract_code_blocks(page, "console"))
    for command, expected in SHELL_EXAMPLE_PATTERN.findall(transcript):
        if "g++" in command and not shutil.which("g++"):
            pytest.skip("requires g++")
        if "--plot" in command:
            pytest.importorskip("matplotlib")
        assert subprocess.check_output(command, shell=True, text=True) == expected
