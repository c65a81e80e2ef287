# Shared setup for the scripts in this directory, which `make test-<name>` runs on Debian 12 for x86-64.
# The scripts install their system dependencies, which requires root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT
export FASTONMI_EXAMPLES=${FASTONMI_EXAMPLES:-20}
mkdir "$temp_dir/source"
cp -r LICENSE README.md pyproject.toml setup.py src "$temp_dir/source"
find "$temp_dir/source" -name '*.so' -delete

# Usage: install_debian_packages PACKAGE...
install_debian_packages() {
    dpkg -s "$@" >/dev/null 2>&1 || { apt-get update -qq && apt-get install -y -qq --no-install-recommends "$@"; }
}

# Usage: create_venv INTERPRETER REQUIREMENT...
# Creates $temp_dir/venv, and installs the requirements into it.
create_venv() {
    "$1" -m venv "$temp_dir/venv"
    "$temp_dir/venv/bin/pip" --quiet install "${@:2}"
}

# Usage: cross_compile_package [BUILD_EXT_OPTION...]
# Builds the package into $temp_dir/site, with the compilers in CC and CXX.
cross_compile_package() {
    create_venv "${PYTHON:-python3}" Cython "setuptools>=77"
    (cd "$temp_dir/source" && "$temp_dir/venv/bin/python" setup.py build --build-lib "$temp_dir/site" build_ext "$@") \
        >"$temp_dir/build.log" 2>&1 || { tail -50 "$temp_dir/build.log"; exit 1; }
}

# Usage: install_target_wheels PLATFORM_TAG REQUIREMENT...
# Installs wheels for the target platform into $temp_dir/site.
install_target_wheels() {
    "$temp_dir/venv/bin/pip" --quiet install --target "$temp_dir/site" --only-binary :all: --python-version 3.11 \
        --platform "$@"
}

# Usage: check_sample_scores TARGET_PYTHON_COMMAND...
# Fails if the scores on the target platform differ from those on the host. Python under Wine requires the pipes.
check_sample_scores() {
    "$VENV/bin/python" ci/platforms/sample_scores.py >"$temp_dir/expected.json"
    cat "$temp_dir/expected.json" | "$@" ci/platforms/sample_scores.py --check 2>&1 | cat
}
