import pytest
from bugs import figure_with_bug
from kernels import CASES, MISFIT_LIMIT, chain_misfit
from tiers import mostly_thorough


@pytest.mark.parametrize("case", mostly_thorough(CASES, quick=["repeated trigram", "switch", "crf-bc"]))
def test_chain_frequencies_match_the_enumerated_posterior(case):
    assert chain_misfit(case) < MISFIT_LIMIT


@pytest.mark.parametrize(
    ("file", "right", "wrong", "case"),
    [
        ("sweep.pxd", "uniform(&state.random) * before * forward <", "0 <", "repeated trigram"),
        ("restaurant.pxd", "concentration + process.discount * context_tables", "concentration", "bigrams"),
        ("mix.pxd", "found *= mix.nodes[topic].descend", "found *= 1", "four levels"),
        ("state.pxd", "    take_up_draws(mix, leaves[before])", "    pass", "vectors"),
        ("switches.pxd", "prior.ended + uses.ended", "prior.ended + uses.ended + uses.went_on", "crf-bc"),
        (
            "untied.pyx",
            "before.ended + 1 - link, before.went_on + link",
            "before.ended, before.went_on",
            "tng",
        ),
        ("segments.pyx", "staying = keeping * here[place]", "staying = 0", "ntseg"),
    ],
    ids=[
        "no Metropolis correction",
        "backoff without the tables",
        "weights without their ancestors",
        "the last document's vector lingers",
        "a switch counted twice",
        "one switch taken for two",
        "no segment keeps its topic",
    ],
)
@pytest.mark.thorough
def test_a_planted_bug_is_caught(tmp_path, file, right, wrong, case):
    module = file.removesuffix(".pyx") if file.endswith(".pyx") else "sweep"
    check = f"import kernels; print(kernels.chain_misfit({case!r}, 20_000))"
    assert figure_with_bug(tmp_path, module, file, right, wrong, check) > MISFIT_LIMIT
