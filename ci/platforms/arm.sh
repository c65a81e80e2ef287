# Cross-compiles for 64-bit Arm, and tests on Debian's Arm Python under QEMU.
source "$(dirname "$0")/common.sh"
install_debian_packages qemu-user-static g++-aarch64-linux-gnu
dpkg --add-architecture arm64
apt-get update -qq
target_root=$temp_dir/root
arm_packages=(python3.11-minimal libpython3.11-{minimal,stdlib,dev} libc6 libgcc-s1 libstdc++6 libexpat1 zlib1g
    libffi8 libssl3 libbz2-1.0 liblzma5 libuuid1 libsqlite3-0)
(cd "$temp_dir" && apt-get download -qq "${arm_packages[@]/%/:arm64}" 2>/dev/null &&
    for archive in *.deb; do dpkg -x "$archive" "$target_root"; done)

CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ LDSHARED="aarch64-linux-gnu-g++ -shared" \
    LDCXXSHARED="aarch64-linux-gnu-g++ -shared" SETUPTOOLS_EXT_SUFFIX=.so \
    CPPFLAGS="-I$target_root/usr/include/python3.11 -idirafter $target_root/usr/include" cross_compile_package
install_target_wheels manylinux_2_28_aarch64 --platform manylinux2014_aarch64 numpy tqdm hypothesis pytest

python_command=(env PYTHONPATH="$temp_dir/site" qemu-aarch64-static -L "$target_root" "$target_root/usr/bin/python3.11")
"${python_command[@]}" -c "from fastonmi._kernels.core.cpu_dispatch import INSTRUCTION_SETS; assert INSTRUCTION_SETS[-1] == 'neon'"
check_sample_scores "${python_command[@]}"
"${python_command[@]}" -m pytest --quiet -p no:cacheprovider \
    tests/{scores,adapters,id_checks,alignment} tests/kernels/{ingest,overlap,reducers,pair_counting} tests/test_cover.py
