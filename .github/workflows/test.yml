name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
        # These versions must match [tool.cibuildwheel] in pyproject.toml.
        python: ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install . array-api-strict hypothesis matplotlib networkx pytest scipy
      - run: python -m pytest

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: make lint docs

  msvc:
    runs-on: windows-latest
    defaults:
      run:
        shell: cmd
        working-directory: tests/cpp
    steps:
      - uses: actions/checkout@v6
      - uses: ilammy/msvc-dev-cmd@v1
      # Each program checks its own scores, and reports a failure in its exit status.
      - run: cl /EHsc /W4 /permissive- /O2 /I..\..\src\fastonmi\include header_api.cpp second_unit.cpp && header_api.exe
      - run: cl /EHsc /W4 /permissive- /O2 drop_in.cpp ..\..\src\fastonmi\include\NMI.cpp && drop_in.exe
