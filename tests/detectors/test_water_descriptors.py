import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import gaussian_kde

from detectors.frames import HEIGHT, WIDTH
from detectors.water.cells import block_means, fill_from_nearest
from detectors.water.descriptors import fourier_descriptor, lbp_codes, lbp_descriptor
from detectors.water.residuals import residuals, temporal_mode

generators = st.integers(0, 2**32).map(np.random.default_rng)
quick = settings(derandomize=True, deadline=None, max_examples=30)


@quick
@given(generators, st.integers(0, 15), st.floats(-100, 100), st.floats(0.1, 10))
def test_the_fourier_descriptor_ignores_time_shift_brightness_and_amplitude(rng, delay, lift, gain):
    signals = rng.uniform(0, 50, (16, 5)).astype(np.float32)
    changed = gain * (np.roll(signals, delay, axis=0) + lift)
    assert np.allclose(fourier_descriptor(changed, 16), fourier_descriptor(signals, 16), atol=1e-4)


@quick
@given(generators, st.integers(5, 16))
def test_the_fourier_descriptor_is_equation_5(rng, count):
    signal = rng.uniform(0, 50, count).astype(np.float32)
    magnitudes = np.abs(np.fft.fft(signal - signal.mean(), 16))[1:9]
    assert np.allclose(fourier_descriptor(signal, 16), magnitudes / magnitudes.sum(), atol=1e-5)


def test_a_constant_signal_has_an_empty_spectrum():
    assert not fourier_descriptor(np.full(11, 37.3, np.float32), 16).any()


def test_lbp_sets_a_bit_for_each_neighbour_at_least_as_bright():
    plane = np.array([[9, 1, 5], [7, 5, 1], [1, 1, 6]], np.uint8)
    assert lbp_codes(plane)[1, 1] == 0b10010101


@quick
@given(generators)
def test_lbp_ignores_any_increasing_change_of_brightness(rng):
    planes = rng.integers(0, 256, (2, HEIGHT, WIDTH), np.uint8)
    curve = np.cumsum(rng.uniform(0.1, 5, 256)).astype(np.float32)
    assert np.array_equal(lbp_descriptor(curve[planes]), lbp_descriptor(planes))


def test_lbp_histograms_are_local_and_sum_to_one():
    plane = np.tile(np.arange(WIDTH, dtype=np.uint8), (HEIGHT, 1))
    plane[:, 80:] = np.random.default_rng(0).integers(0, 256, (HEIGHT, 80))
    histograms = lbp_descriptor(plane[None])
    assert histograms.sum(axis=2) == pytest.approx(1, abs=1e-5)
    assert histograms[5, 4].max() == pytest.approx(1)
    assert histograms[5, 15].argmax() == histograms.shape[2] - 1


@quick
@given(generators, st.integers(5, 16))
def test_residuals_ignore_water_colour_and_static_reflections(rng, count):
    ripples = rng.integers(0, 40, (count, 20, 30))
    reflection = rng.integers(0, 150, (20, 30))
    plain, reflecting = ripples.astype(np.uint8), (ripples + reflection + 60).astype(np.uint8)
    assert np.allclose(residuals(reflecting), residuals(plain), atol=1e-3)


@quick
@given(generators, st.integers(5, 40))
def test_the_mode_is_the_peak_of_scipys_density(rng, count):
    values = rng.normal(80, 6, (count, 8)) + 70 * (rng.random((count, 8)) < 0.3)
    levels = np.arange(0, 256, 0.25)
    for pixel, mode in zip(values.T, temporal_mode(values.astype(np.float32)), strict=True):
        density = gaussian_kde(pixel, "scott")
        assert density(mode)[0] > 0.98 * density(levels).max()


def test_the_mode_is_neither_the_commonest_value_nor_the_mean():
    values = np.array([200, 200, 48, 49, 50, 51, 52, 53], np.uint8)
    assert temporal_mode(values[:, None])[0] == pytest.approx(50.5, abs=1)


def test_a_static_picture_leaves_no_residual():
    picture = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    assert not residuals(np.stack([picture] * 16)).any()


def test_block_means_are_plain_means():
    planes = np.random.default_rng(0).integers(0, 256, (3, HEIGHT, WIDTH), np.uint8)
    assert np.allclose(block_means(planes), planes.reshape(3, 12, 8, 20, 8).mean(axis=(2, 4)))


def test_unknown_cells_take_the_nearest_known_value():
    values = np.arange(240, dtype=np.float32).reshape(12, 20)
    known = np.zeros((12, 20), bool)
    known[1:, 3:18] = True
    expected = np.pad(values[1:, 3:18], ((1, 0), (3, 2)), "edge")
    assert np.array_equal(fill_from_nearest(values, known), expected)
