#!/usr/bin/env bash
# Runs the tests on a build with Cython's bounds checks, AddressSanitizer and UndefinedBehaviorSanitizer. Requires GCC.
# That build also disables allocation padding, which would mask a buffer overflow.
set -euo pipefail
cd "$(dirname "$0")/.."
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT

mkdir "$temp_dir/source"
cp -r LICENSE README.md pyproject.toml setup.py src "$temp_dir/source"
"${PYTHON:-python3}" -m venv "$temp_dir/venv"
"$temp_dir/venv/bin/pip" --quiet install 'pip>=25.1'
FASTONMI_SANITIZERS=address,undefined "$temp_dir/venv/bin/pip" --quiet install "$temp_dir/source" --group test pandas

# PYTHONMALLOC=malloc disables pymalloc, so that AddressSanitizer also checks small allocations. CPython leaks memory at
# exit, so detect_leaks is 0, and tests/kernels/core tests for leaks. libstdc++ is preloaded, because AddressSanitizer
# cannot otherwise intercept matplotlib's C++ exceptions.
export LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
export ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc FASTONMI_SANITIZERS=address,undefined
extension_path=$("$temp_dir/venv/bin/python" -c "import fastonmi._kernels.overlap.inverted_index as kernel; print(kernel.__file__)")
grep -q __asan_report "$extension_path"
"$temp_dir/venv/bin/python" -m pytest --quiet --capture=sys -p no:cacheprovider
