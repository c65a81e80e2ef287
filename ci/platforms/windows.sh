# Cross-compiles with mingw-w64, and tests on conda-forge's Windows Python under Wine. Requires micromamba.
source "$(dirname "$0")/common.sh"
install_debian_packages wine wine64 g++-mingw-w64-x86-64
target_root=$temp_dir/python
micromamba create --quiet --yes --prefix "$target_root" --platform win-64 --channel conda-forge python=3.11

compiler=x86_64-w64-mingw32-g++-posix
CC=$compiler CXX=$compiler LDSHARED="$compiler -shared -static" LDCXXSHARED="$compiler -shared -static" \
    SETUPTOOLS_EXT_SUFFIX=.pyd CPPFLAGS="-I$target_root/include -DMS_WIN64" \
    cross_compile_package --link-objects "$target_root/python311.dll"
# Wine 8 cannot run NumPy 2.
install_target_wheels win_amd64 "numpy==1.26.*" colorama tqdm hypothesis matplotlib networkx pytest

export WINEPREFIX=$temp_dir/wine WINEDEBUG=-all WINEPATH="Z:$target_root;Z:$target_root/Library/bin"
trap 'wineserver -k || true; rm -rf "$temp_dir"' EXIT
python_command=(env PYTHONPATH="Z:$temp_dir/site" wine "$target_root/python.exe")
check_sample_scores "${python_command[@]}"
# Python under Wine requires pipes for its standard streams.
true | "${python_command[@]}" -m pytest --quiet -p no:cacheprovider "$@" 2>&1 | cat
