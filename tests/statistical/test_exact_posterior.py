import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from kernels import CASES, MISFIT_LIMIT, chain_misfit

import cython_ext

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.parametrize("case", CASES)
def test_chain_frequencies_match_the_enumerated_posterior(case):
    assert chain_misfit(case) < MISFIT_LIMIT


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("sweep.pxd", "uniform(&state.random) * old < new * proposal_ratio", "new * proposal_ratio > 0"),
        ("restaurant.pxd", "< chance_alone(process, customers, tables)", "< <double> tables / customers"),
        ("mix.pxd", "if node.has_grandchildren:", "if False:"),
    ],
    ids=["no Metropolis correction", "wrong chance of sitting alone", "stale weights deep in the tree"],
)
def test_a_planted_bug_is_caught(tmp_path, file, right, wrong):
    copy = Path(shutil.copytree(Path(cython_ext.__file__).parent, tmp_path / "cython_ext"))
    for source in (CHECKOUT / "cython_ext").glob("*.p[xy][dx]"):
        shutil.copy(source, copy)
    text = (copy / file).read_text()
    assert text.count(right) == 1
    (copy / file).write_text(text.replace(right, wrong))
    for built in copy.glob("sweep.*.so"):
        built.unlink()
    environment = {**os.environ, "CFLAGS": "-O0 -g0", "PYTHONPATH": f"{tmp_path}:{CHECKOUT / 'tests'}"}

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE
        ).stdout

    python("-m", "Cython.Build.Cythonize", "-3", "-i", "-X", "cdivision=True", "cython_ext/sweep.pyx")
    case = "four levels" if file == "mix.pxd" else "one word throughout"
    assert float(python("-c", f"import kernels; print(kernels.chain_misfit({case!r}))")) > MISFIT_LIMIT
