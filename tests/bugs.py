"""Runs a check on a copy of the kernels with a bug planted in it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cython_ext

CHECKOUT = Path(__file__).parents[1]


def figure_with_bug(folder, module, file, right, wrong, check):
    """The number that the Python code `check` prints, once `module` is built from the changed `file`."""
    copy = Path(shutil.copytree(Path(cython_ext.__file__).parent, folder / "cython_ext"))
    for source in (CHECKOUT / "cython_ext").glob("*.p[xy][dx]"):
        shutil.copy(source, copy)
    text = (copy / file).read_text()
    assert right in text
    (copy / file).write_text(text.replace(right, wrong))
    for built in copy.glob(f"{module}.*.so"):
        built.unlink()
    environment = {**os.environ, "CFLAGS": "-O1 -g0", "PYTHONPATH": f"{folder}:{CHECKOUT / 'tests'}"}

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE).stdout

    python("-m", "Cython.Build.Cythonize", "-3", "-i", "-X", "cdivision=True", f"cython_ext/{module}.pyx")
    return float(python("-c", check))
