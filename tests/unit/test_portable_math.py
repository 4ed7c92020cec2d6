from decimal import Decimal

import numpy as np
import pytest
from scipy import sparse, special, stats

from noc_core import portable_math as portable
from noc_core.matrices import product

RANDOM = np.random.default_rng(0)
SIGNED = np.geomspace(1e-9, 700, 2000) * RANDOM.choice([-1, 1], 2000)
POSITIVE = np.concatenate([np.geomspace(1e-320, 1e308, 1000), RANDOM.uniform(0.5, 2, 3000), np.exp(SIGNED)])


@pytest.mark.parametrize(
    ("function", "exact", "values", "ulps"),
    [
        (portable.log, Decimal.ln, POSITIVE, 3),
        (portable.exp, Decimal.exp, np.append(SIGNED, RANDOM.uniform(-745, 709, 2000)), 1),
        (portable.expm1, lambda x: x.exp() - 1, np.append(SIGNED, RANDOM.uniform(-1, 1, 2000)), 4),
    ],
)
def test_a_function_is_within_a_few_units_of_the_last_place(function, exact, values, ulps):
    right = np.array([float(exact(Decimal(value))) for value in values])
    assert (abs(function(values) - right) <= ulps * np.spacing(abs(right))).all()


def test_lgamma_is_within_six_units_of_the_last_place_or_of_that_of_ten():
    values = np.append(np.geomspace(1e-300, 1e300, 5000), RANDOM.uniform(0, 30, 20000))
    right = special.gammaln(values)
    assert (abs(portable.lgamma(values) - right) <= 6 * np.spacing(abs(right).clip(10))).all()


def test_the_ends_of_each_range():
    inf, nan, equal = np.inf, np.nan, np.testing.assert_array_equal
    equal(portable.log([0, -0.0, 1, inf, -1, -inf, nan]), [-inf, -inf, 0, inf, nan, nan, nan])
    equal(portable.exp([-inf, -746, 0, 710, 1e300, inf, nan]), [0, 0, 1, inf, inf, inf, nan])
    equal(portable.expm1([-inf, 0, 1e-300, inf]), [-1, 0, 1e-300, inf])
    equal(portable.lgamma([0, 1, 2, -1e300, nan]), [inf, 0, 0, nan, nan])


def test_an_argument_keeps_its_shape_and_its_values():
    values = np.arange(1.0, 7).reshape(2, 3).T
    assert portable.log(values) == pytest.approx(np.log(np.arange(1, 7).reshape(2, 3).T))
    assert values[0, 0] == 1
    assert isinstance(portable.log(2), float)
    assert portable.log([]).shape == (0,)


def test_the_helpers_agree_with_their_definitions():
    seen, expected = np.array([0, 0, 1, 7, 900]), np.array([0, 2.5, 1, 0.01, 1000])
    assert portable.kl_div(seen, expected) == pytest.approx(special.kl_div(seen, expected), rel=1e-12)
    assert portable.entr(seen) == pytest.approx(special.entr(seen), rel=1e-12)
    assert portable.log_rising(0.5, np.arange(4)) == pytest.approx(np.log([1, 0.5, 0.75, 1.875]))


@pytest.mark.parametrize("shape", [0.05, 0.5, 1, 1.5, 40, 1e7])
def test_gamma_draws_have_their_distribution(shape):
    draws = portable.draw_gamma(np.full(100_000, shape), np.random.default_rng(1))
    assert stats.kstest(draws, stats.gamma(shape).cdf).pvalue > 0.001


@pytest.mark.parametrize("shape", [-1, np.nan, np.inf])
def test_a_bad_shape_is_refused(shape):
    with pytest.raises(ValueError, match="shape"):
        portable.draw_gamma([shape], np.random.default_rng(1))


def test_exponential_and_dirichlet_draws_have_their_distributions():
    random = np.random.default_rng(1)
    assert stats.kstest(portable.draw_exponential(random, 50_000), stats.expon.cdf).pvalue > 0.001
    firsts = [portable.draw_dirichlet(np.array([2, 1, 4]), random)[0] for _ in range(3000)]
    assert stats.kstest(firsts, stats.beta(2, 5).cdf).pvalue > 0.001


@pytest.mark.parametrize("first", [(4,), (3, 4)])
@pytest.mark.parametrize("second", [(4,), (4, 2)])
def test_a_product_is_the_matrix_product(first, second):
    first, second = RANDOM.random(first), RANDOM.random(second)
    np.testing.assert_allclose(product(first, second), first @ second, strict=True)
    np.testing.assert_allclose(product(sparse.csr_matrix(first), second), np.atleast_2d(first) @ second)
