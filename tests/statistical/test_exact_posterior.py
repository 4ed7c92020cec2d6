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
    ("file", "right", "wrong", "case"),
    [
        ("sweep.pxd", "uniform(&state.random) * before * forward <", "0 <", "repeated trigram"),
        ("restaurant.pxd", "concentration + process.discount * context_tables", "concentration", "bigrams"),
        ("mix.pxd", "            refresh_scales(mix, child)", "            pass", "four levels"),
        ("switches.pxd", "uses.customers - uses.tables", "uses.customers", "crf-bc"),
    ],
    ids=["no Metropolis correction", "backoff without the tables", "stale weights", "a switch counted twice"],
)
def test_a_planted_bug_is_caught(tmp_path, file, right, wrong, case):
    copy = Path(shutil.copytree(Path(cython_ext.__file__).parent, tmp_path / "cython_ext"))
    for source in (CHECKOUT / "cython_ext").glob("*.p[xy][dx]"):
        shutil.copy(source, copy)
    text = (copy / file).read_text()
    assert right in text
    (copy / file).write_text(text.replace(right, wrong))
    for built in copy.glob("sweep.*.so"):
        built.unlink()
    environment = {**os.environ, "CFLAGS": "-O1 -g0", "PYTHONPATH": f"{tmp_path}:{CHECKOUT / 'tests'}"}

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE
        ).stdout

    python("-m", "Cython.Build.Cythonize", "-3", "-i", "-X", "cdivision=True", "cython_ext/sweep.pyx")
    assert (
        float(python("-c", f"import kernels; print(kernels.chain_misfit({case!r}, 20_000))")) > MISFIT_LIMIT
    )
