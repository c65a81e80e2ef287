#!/usr/bin/env bash
# Installs the wheel, the sdist and the git repository outside the checkout, and tests each installation.
set -euo pipefail
cd "$(dirname "$0")/.."
repository_root=$PWD
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT
python=${PYTHON:-python3}
export FASTONMI_EXAMPLES=25  # `make test` runs the property tests with the full example count.

test_paths=(
    tests/{cpp,scores,kernels,adapters,id_checks,alignment,io/parsing}
    tests/test_{docs,cover,functions,read,imports}.py
)

# Usage: create_environment ENVIRONMENT_NAME INTERPRETER REQUIREMENT...
create_environment() {
    local environment_name=$1 interpreter=$2
    shift 2
    echo "-- $environment_name, $("$interpreter" --version)"
    "$interpreter" -m venv "$temp_dir/$environment_name"
    "$temp_dir/$environment_name/bin/pip" --quiet install "$@" hypothesis matplotlib pytest
}

# Usage: run_tests ENVIRONMENT_NAME
run_tests() {
    (cd "$temp_dir/sdist" && "$temp_dir/$1/bin/python" -m pytest --quiet -p no:cacheprovider "${test_paths[@]}")
}

"$python" -m venv "$temp_dir/builder"
"$temp_dir/builder/bin/pip" --quiet install build
git clone --quiet "$repository_root" "$temp_dir/clone"
# This builds the sdist, and then builds the wheel from the sdist.
"$temp_dir/builder/bin/python" -m build --outdir "$temp_dir/dist" "$temp_dir/clone" >"$temp_dir/build.log" 2>&1 ||
    { cat "$temp_dir/build.log"; exit 1; }
mkdir "$temp_dir/sdist"
tar -xzf "$temp_dir"/dist/*.tar.gz -C "$temp_dir/sdist" --strip-components 1
rm -r "$temp_dir/sdist/src"

create_environment wheel-é "$python" "$temp_dir"/dist/*.whl networkx pandas  # The name tests a non-ASCII path.
run_tests wheel-é
create_environment git "$python" "git+file://$repository_root"
run_tests git

if ! command -v micromamba >/dev/null; then
    echo "-- skipped the minimum and latest Python versions: installing them requires micromamba"
    exit 0
fi
for version_constraint in "=3.10" ""; do
    micromamba create --quiet --yes --prefix "$temp_dir/python$version_constraint" --channel conda-forge \
        "python$version_constraint"
done
latest_python=$temp_dir/python/bin/python
test_paths+=(tests/plot tests/cli/test_progress.py)  # These depend on the versions of matplotlib and tqdm.

min_requirement_list=$("$latest_python" ci/pin_min_versions.py)
mapfile -t min_requirements <<<"$min_requirement_list"
echo "-- minimum versions: ${min_requirements[*]}"
create_environment min-versions "$temp_dir/python=3.10/bin/python" "${min_requirements[@]}"
# Without build isolation, the extensions are built with the minimum versions of the build requirements.
"$temp_dir/min-versions/bin/pip" --quiet install --no-build-isolation --no-deps "$temp_dir"/dist/*.tar.gz
run_tests min-versions

create_environment latest-versions "$latest_python" "$temp_dir"/dist/*.tar.gz
run_tests latest-versions
