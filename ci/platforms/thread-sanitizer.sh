# Runs the tests that start threads under ThreadSanitizer. Requires GCC.
source "$(dirname "$0")/common.sh"
FASTONMI_SANITIZERS=thread create_venv "${PYTHON:-python3}" "$temp_dir/source" hypothesis pytest
python_command=(setarch -R env LD_PRELOAD="$(gcc -print-file-name=libtsan.so)" "$temp_dir/venv/bin/python")
export FASTONMI_SANITIZERS=thread OPENBLAS_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1
grep -q __tsan_write "$("${python_command[@]}" -c "import fastonmi._kernels.overlap.inverted_index as kernel; print(kernel.__file__)")"
pytest_command=("${python_command[@]}" -m pytest --quiet --capture=sys -p no:cacheprovider)
"${pytest_command[@]}" tests/kernels/{ingest,overlap,reducers,pair_counting} tests/kernels/core/test_thread_safety.py
"${pytest_command[@]}" tests/{adapters,pairwise,scores} -k "single_calls or thread or dense"
