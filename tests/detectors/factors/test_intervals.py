from collections import Counter
from math import log
from random import Random

import pytest
from scipy import optimize, special, stats

from saidwhy.detectors.experiments.factors.intervals import STAKES, interval


@pytest.mark.parametrize(
    "counts", [{1: 38, 0: 49, -1: 9}, {0: 60}, {1: 3, -1: 40}, {1: 400, 0: 900, -1: 380}]
)
def test_each_end_is_where_the_bettors_wealth_reaches_the_inverse_of_the_risk(counts):
    def excess(null, sign):
        logs = [
            sum(special.xlog1py(n, stake * (sign * draw - null) / (null + 1)) for draw, n in counts.items())
            for stake in STAKES
        ]
        return special.logsumexp(logs) - log(len(STAKES)) + log(0.005)

    ends = [sign * optimize.brentq(excess, -1 + 1e-9, 1, args=(sign,)) for sign in (1, -1)]
    assert interval(counts, -1, 0.005) == pytest.approx(ends, abs=1e-4)


@pytest.mark.parametrize(("cited", "of"), [(0, 20), (3, 40), (30, 100), (199, 200)])
def test_it_holds_the_exact_interval_for_a_fixed_count_and_is_not_much_wider(cited, of):
    low, high = interval({1: cited, 0: of - cited}, 0, 0.005)
    exact = stats.binomtest(cited, of).proportion_ci(0.99)
    assert low <= exact.low
    assert exact.high <= high
    assert high - low < 1.6 * (exact.high - exact.low)


def test_a_true_mean_is_seldom_outside_at_any_look_where_a_fixed_interval_often_is():
    random, ours, fixed = Random(1), 0, 0
    for _ in range(100):
        draws = [random.random() < 0.3 for _ in range(400)]
        looks = [(sum(draws[:count]), count) for count in range(20, 400, 20)]
        ends = [interval(Counter({1: yes, 0: count - yes}), 0, 0.025) for yes, count in looks]
        ours += any(not low <= 0.3 <= high for low, high in ends)
        fixed += any(abs(yes - 0.3 * n) > stats.norm.isf(0.025) * (0.21 * n) ** 0.5 for yes, n in looks)
    assert ours <= 5 < fixed


def test_with_no_draws_anything_is_possible():
    assert interval({}, -1, 0.05) == (-1, 1)
