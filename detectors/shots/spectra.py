"""Phase correlation of coarse frames.

At 40x24, a Fourier transform by matrix products is several times faster than an FFT.
"""

import numpy as np

from detectors.frames import HEIGHT, WIDTH, Scores

_HEIGHT, _WIDTH = HEIGHT // 4, WIDTH // 4
_TAPER = np.sqrt(np.outer(np.hanning(_HEIGHT + 2), np.hanning(_WIDTH + 2)), dtype="f4")[1:-1, 1:-1]
_DOWN = np.fft.fft(np.eye(_HEIGHT)).astype(np.complex64)
_UP = np.fft.ifft(np.eye(_HEIGHT)).astype(np.complex64)
# Real matrices, which hold each complex number as two neighbouring values.
_ACROSS = np.fft.rfft(np.eye(_WIDTH)).astype(np.complex64).view(np.float32)
_BACK = np.fft.irfft(np.eye(_WIDTH + 2).view(np.complex128)).astype(np.float32)
_NOISE = 20


def whitened_spectrum(luma: Scores) -> Scores:
    """Each frame's phases, as pairs of real and imaginary parts."""
    tapered = (luma - luma.mean(axis=(1, 2), keepdims=True)) * _TAPER
    spectrum = _DOWN @ (tapered @ _ACROSS).view(np.complex64)
    spectrum *= 1 / (np.abs(spectrum) + _NOISE)
    return np.asarray(spectrum.view(np.float32))


def correlate(earlier: Scores, later: Scores) -> Scores:
    """How well each cyclic shift of the earlier frames matches the later ones, up to 1."""
    cross = earlier.view(np.complex64).conj() * later.view(np.complex64)
    return (_UP @ cross).view(np.float32) @ _BACK
