import numpy as np

from mixbn._numba.vectors import padded, subtract_multiple, vector_exp, vector_log


def test_log_and_exp_match_numpy():
    values = np.concatenate([np.geomspace(1e-300, 1e300, 999), np.linspace(0.5, 2, 999)])
    np.testing.assert_allclose([vector_log(x) for x in values], np.log(values), 1e-14, 1e-15)
    powers = np.linspace(-700, 700, 2999)
    np.testing.assert_allclose([vector_exp(x) for x in powers], np.exp(powers), rtol=1e-13)


def test_subtraction_covers_whole_blocks_and_no_more():
    into, minuend, source = padded(np.random.default_rng(0).normal(size=(3, 20)))
    rest = into[16:].copy()
    subtract_multiple(into, minuend, 1.5, source, 9)
    np.testing.assert_allclose(into[:16], (minuend - 1.5 * source)[:16])
    np.testing.assert_array_equal(into[16:], rest)
