# Runs the C++ tests on Windows executables, which mingw-w64 compiles and Wine runs.
source "$(dirname "$0")/common.sh"
install_debian_packages wine wine64 g++-mingw-w64-x86-64-posix
export WINEPREFIX=$temp_dir/wine WINEDEBUG=-all
trap 'wineserver -k || true; rm -rf "$temp_dir"' EXIT
# The first start prints diagnostics, and its background processes would keep the pipes of a test open.
mkdir "$WINEPREFIX"
wineserver --persistent
wineboot --init >"$temp_dir/wineboot.log" 2>&1
FASTONMI_CXX="x86_64-w64-mingw32-g++-posix -static" FASTONMI_EMULATOR=wine \
    "$VENV/bin/python" -m pytest --quiet -p no:cacheprovider tests/cpp
