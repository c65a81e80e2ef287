# `make hooks` installs these hooks. They run the linters in .venv, so their versions match those of `make lint`.
repos:
  - repo: local
    hooks:
      - { id: ruff-check, name: ruff check, entry: .venv/bin/ruff check, language: system, types_or: [python, pyi] }
      - { id: ruff-format, name: ruff format, entry: .venv/bin/ruff format, language: system, types_or: [python, pyi] }
      - { id: cython-lint, name: cython-lint, entry: .venv/bin/cython-lint, language: system, types: [cython] }
      - { id: mypy, name: mypy, entry: .venv/bin/mypy, language: system, files: ^src/.*\.pyi?$, pass_filenames: false }
