import multiprocessing
import os
import sys

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SANITIZERS = os.environ.get("FASTONMI_SANITIZERS")  # For example, "address,undefined". See ci/sanitizers.sh.

# Cython's runtime support, such as the memoryview classes, is compiled once into this module instead of into each one.
SHARED_UTILITY_MODULE = "fastonmi._kernels._cyutility"

# Parallel cythonization uses fork, which is safe only on Linux. Other start methods would re-execute this script.
CYTHON_PROCESS_COUNT = min(os.cpu_count() or 1, 8) if sys.platform == "linux" else 0
if CYTHON_PROCESS_COUNT:
    multiprocessing.set_start_method("fork", force=True)


class BuildWithFlags(build_ext):
    def build_extensions(self):
        # -ffp-contract=off disables fused multiply-add, which would make the rounding of a score depend on the CPU.
        flags = ["-O3", "-funroll-loops", "-g0", "-ffp-contract=off"]
        flags.append("-fvisibility-inlines-hidden")  # Calls to the inline formulas then bypass the dynamic linker.
        if SANITIZERS:
            flags += ["-O1", "-g", "-fno-wrapv", f"-fsanitize={SANITIZERS}", "-fno-sanitize-recover=all"]
        is_msvc = self.compiler.compiler_type == "msvc"
        for extension in self.extensions:
            extension.extra_compile_args = ["/std:c++17", "/fp:precise"] if is_msvc else ["-std=c++17", *flags]
            extension.extra_link_args = [] if is_msvc else flags
        super().build_extensions()


kernels = cythonize(
    [
        # Cython generates this source file. Cython 3.3 raises TypeError if this extension specifies `language`.
        Extension(SHARED_UTILITY_MODULE, ["src/fastonmi/_kernels/_cyutility.cpp"]),
        Extension(
            "*",
            ["src/fastonmi/**/*.pyx"],
            language="c++",
            include_dirs=["src/fastonmi/_kernels/core"],
            define_macros=[("FASTONMI_CHECKED", str(int(bool(SANITIZERS))))],
        ),
    ],
    shared_utility_qualified_name=SHARED_UTILITY_MODULE,
    nthreads=CYTHON_PROCESS_COUNT,
    build_dir="build/checked" if SANITIZERS else "build/cython",
    include_path=["src"],
    compiler_directives={
        "language_level": 3,
        "boundscheck": bool(SANITIZERS),
        "initializedcheck": bool(SANITIZERS),
        "wraparound": False,
        "cdivision": True,
        "auto_pickle": False,
        "freethreading_compatible": True,
    },
)

setup(ext_modules=kernels, cmdclass={"build_ext": BuildWithFlags}, options={"build_ext": {"parallel": os.cpu_count()}})
