# Builds and tests with clang.
source "$(dirname "$0")/common.sh"
install_debian_packages clang
CC=clang CXX=clang++ create_venv "${PYTHON:-python3}" "$temp_dir/source" hypothesis networkx pytest
grep -q "clang version" "$("$temp_dir/venv/bin/python" -c "import fastonmi._kernels.overlap.inverted_index as kernel; print(kernel.__file__)")"
check_sample_scores "$temp_dir/venv/bin/python"
"$temp_dir/venv/bin/python" -m pytest --quiet -p no:cacheprovider
