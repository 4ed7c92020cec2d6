import pytest
from bugs import figure_with_bug
from kernels import CASES, MISFIT_LIMIT, chain_misfit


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
    check = f"import kernels; print(kernels.chain_misfit({case!r}, 20_000))"
    assert figure_with_bug(tmp_path, "sweep", file, right, wrong, check) > MISFIT_LIMIT
