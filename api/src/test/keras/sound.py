from fixtures import KERAS3, case, floats, write


def mel(L, x):
    options = [
        {"fft_length": 32, "sequence_stride": 12},
        {"fft_length": 32, "sequence_stride": 16, "sequence_length": 21, "window": "hamming", "top_db": 9.0, "ref_power": 3.0},
        {"fft_length": 16, "sequence_stride": 7, "window": None, "power_to_db": False, "mag_exp": 1.0, "min_freq": 300.0, "max_freq": 6000.0},
    ]
    return [L.MelSpectrogram(num_mel_bins=4, **each)(x) for each in options]


def any_length(L, x):
    return L.MelSpectrogram(4, 2, num_mel_bins=1)(x)


def stft(L, x):
    # A named window needs SciPy, and only sets weights that are replaced anyway.
    layers = [L.STFTSpectrogram(mode, 6, window=None) for mode in ("log", "magnitude", "psd", "real", "imag", "angle", "stft")]
    layers += [L.STFTSpectrogram("log", 4, 3, 8, None, padding="same", expand_dims=True)]
    # On a CPU, channels first needs TF_ENABLE_ONEDNN_OPTS=1.
    layers += [L.STFTSpectrogram("stft", 2, 1, window=None, data_format="channels_first", expand_dims=each) for each in (False, True)]
    return [layer(x) for layer in layers]


case("mel", mel, floats(None, 50), formats=KERAS3)
case("mel_any_length", any_length, floats(None, None), formats=KERAS3)
case("stft", stft, floats(None, 13, 2), formats=KERAS3)

write()
