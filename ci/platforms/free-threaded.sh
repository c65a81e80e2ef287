# Builds and tests on a Python without the GIL. Requires micromamba.
source "$(dirname "$0")/common.sh"
micromamba create --quiet --yes --prefix "$temp_dir/python" --channel conda-forge python-freethreading
create_venv "$temp_dir/python/bin/python" "$temp_dir/source" hypothesis networkx pytest
"$temp_dir/venv/bin/python" -W error -c "import fastonmi, sys; print(sys.version); assert not sys._is_gil_enabled()"
"$temp_dir/venv/bin/python" -m pytest --quiet -p no:cacheprovider
