"""Builds the kernels. NOC_CHECKED_BUILD=1 adds bounds checks and the undefined-behaviour sanitiser."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

checked = os.environ.get("NOC_CHECKED_BUILD") == "1"
sanitiser = ["-fsanitize=undefined", "-fno-sanitize-recover=all"] if checked else []

flags = [
    "-O3",
    "-g0",
    "-ffp-contract=off",  # fused multiply-adds round differently, and every node must reach the same model
    "-fno-wrapv",
    "-fno-math-errno",  # this and the next change no result, and let more loops be vectorised
    "-fno-trapping-math",
]
# The sweep is many small functions, and runs 3% faster as one.
inlining = ["-finline-limit=100000", "--param=inline-unit-growth=1000", "--param=large-function-growth=2000"]

extensions = [
    Extension(
        f"cython_ext.{source.stem}",
        [source.as_posix()],
        extra_compile_args=[
            *flags,
            *sanitiser,
            *(inlining if source.stem == "sweep" and not checked else []),
        ],
        include_dirs=["cython_ext"],
        depends=["cython_ext/simd.h", "cython_ext/lanes.h"],
        extra_link_args=sanitiser,
        define_macros=[] if checked else [("CYTHON_WITHOUT_ASSERTIONS", None)],
    )
    # The sweep goes first, since the other cores can compile the rest meanwhile.
    for source in sorted(Path("cython_ext").glob("*.pyx"), key=lambda path: (path.stem != "sweep", path))
]
# Cython's own code for memory views, which is otherwise compiled again into every kernel.
utilities = Extension("cython_ext._utilities", ["cython_ext/_utilities.c"], extra_compile_args=["-g0"])
directives = {
    "language_level": 3,
    "boundscheck": checked,
    "initializedcheck": checked,
    "wraparound": False,
    "cdivision": True,
}
setup(
    ext_modules=cythonize(
        [*extensions, utilities],
        compiler_directives=directives,
        build_dir="build/checked" if checked else "build/fast",
        shared_utility_qualified_name=utilities.name,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
