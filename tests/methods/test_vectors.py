import numba
import numpy as np
import pytest

from gapcast.vectors import LANES, aligned_zeros, load, padded, repeated, root, store, total


def test_vectors_compute_what_numpy_does_to_the_bit():
    @numba.njit
    def compute(x, results):
        a, b = load(x, 0), load(x, 1)
        store(results, (0, 1), (a + b) * 3 - 1 / b)
        store(results, (1, 0), root(a * a / 2.5))
        store(results, (1, 1), min(a, b) + max(a, 0.0))
        a += b
        a -= repeated(2)
        store(results, (2, 0), a)
        return total(b)

    x, results = np.random.default_rng(0).standard_normal(16), np.zeros((3, 2, LANES))
    a, b = x.reshape(2, LANES)
    assert compute(x, results) == pytest.approx(b.sum(), abs=1e-14)
    expected = [
        [0 * a, (a + b) * 3 - 1 / b],
        [np.sqrt(a * a / 2.5), np.minimum(a, b) + np.maximum(a, 0)],
        [a + b - 2, 0 * a],
    ]
    np.testing.assert_array_equal(results, expected)


@pytest.mark.parametrize("array", [np.zeros(16, np.float32), np.zeros(16)[::2]])
def test_an_array_whose_floats_do_not_lie_side_by_side_is_refused(array):
    with pytest.raises(TypeError, match="contiguous array of floats"):
        numba.njit(lambda x: total(load(x, 0)))(array)


def test_padding_adds_zeros_up_to_whole_vectors_and_aligns_them():
    assert padded(np.ones((2, 9))).tolist() == [[1] * 9 + [0] * 7] * 2
    assert padded(np.ones((2, 8))).shape == (2, 8)
    arrays = [aligned_zeros(size) for size in range(1, 20)]
    assert [(len(array), array.ctypes.data % 64) for array in arrays] == [(size, 0) for size in range(1, 20)]
