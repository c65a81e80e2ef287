# Builds a manylinux wheel into dist/, and runs the README's examples from it with no compiler in PATH.
source "$(dirname "$0")/common.sh"
create_venv "${PYTHON:-python3}" auditwheel patchelf matplotlib hypothesis pytest
"$temp_dir/venv/bin/pip" --quiet wheel --no-deps --wheel-dir "$temp_dir/unrepaired" "$temp_dir/source"
PATH=$temp_dir/venv/bin:$PATH auditwheel repair --wheel-dir "$temp_dir/repaired" "$temp_dir"/unrepaired/*.whl
mkdir -p dist && cp "$temp_dir"/repaired/*manylinux*.whl dist
PATH=$temp_dir/venv/bin python -m pip --quiet install --only-binary :all: "$temp_dir"/repaired/*.whl
PATH=$temp_dir/venv/bin python -m pytest --quiet -p no:cacheprovider tests/test_docs.py -k README
