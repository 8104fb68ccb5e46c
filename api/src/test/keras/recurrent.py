import keras
import numpy as np
import tf_keras
from fixtures import ALL, KERAS2, case, floats, model_case, write
from tf_keras.src.layers.rnn import cudnn_gru, cudnn_lstm
from tf_keras.src.saving.legacy.hdf5_format import _convert_rnn_weights

SEQUENCES = dict(return_sequences=True)
STATE = dict(return_state=True)
flat = keras.tree.flatten


def api_of(L):
    return keras if L is keras.layers else tf_keras


def gappy(*shape):
    """Floats in which some steps, the very first among them, are all zero."""

    def draw(rng, size):
        kept = rng.random(size[:-1]) < 0.6
        kept.flat[0] = False
        return rng.uniform(-2, 2, size) * kept[..., np.newaxis]

    return shape, "float32", draw


def plain(L, x):
    return flat([
        L.SimpleRNN(3)(x),
        L.SimpleRNN(2, "relu", use_bias=False, go_backwards=True, **SEQUENCES)(x),
        L.LSTM(3, dropout=0.5, **SEQUENCES, **STATE)(x),
        L.LSTM(2, "relu", "hard_sigmoid", use_bias=False, go_backwards=True)(x),
        L.GRU(3, **SEQUENCES)(x),
        L.GRU(2, use_bias=False)(x),
        L.GRU(3, recurrent_activation="hard_sigmoid", reset_after=False, **STATE)(x),
    ])


def masked(L, x, h, c, **options):
    x = L.Masking()(x)
    named_mask = dict(mask=x._keras_mask) if L is keras.layers else {}  # else Keras 3 drops it beside initial states
    return flat([
        L.GRU(2, **options)(L.LSTM(3, **SEQUENCES, **options)(x)),
        L.LSTM(3, **SEQUENCES, **STATE, **options)(x, initial_state=[h, c]),
        L.GRU(3, go_backwards=True, **SEQUENCES, **options)(x, initial_state=h),
        L.SimpleRNN(2, zero_output_for_mask=True, go_backwards=True, return_sequences=bool(options), **options)(x),
        L.Bidirectional(L.GRU(3, **SEQUENCES, **STATE, **options))(x, initial_state=[h, c]),
        L.Bidirectional(L.LSTM(2, **options))(x),
        L.SimpleRNN(2, **options)(L.SimpleRNN(3, **SEQUENCES, **options)(x, initial_state=h)),
        L.SimpleRNN(3, **SEQUENCES, **options)(x, initial_state=h, **named_mask),
        L.Bidirectional(L.SimpleRNN(3, **SEQUENCES, **options))(x, initial_state=[h, c], **named_mask),
    ])


def cells(L, x, h, c):
    return flat([
        L.RNN(L.LSTMCell(3), **SEQUENCES)(x, initial_state=[h, c]),
        L.RNN([L.LSTMCell(2), L.GRUCell(4), L.LSTMCell(3), L.SimpleRNNCell(2)], **STATE)(L.Masking()(x)),
        L.LSTMCell(3)(h, [h, c])[1],
        L.GRUCell(3)(h, [c])[0],
    ])


def both_ways(L, x):
    modes = [L.Bidirectional(L.SimpleRNN(2, **SEQUENCES), mode)(x) for mode in ("sum", "mul", "ave", None)]
    own = L.Bidirectional(L.LSTM(2, **STATE), backward_layer=L.LSTM(2, "relu", go_backwards=True, **STATE))
    return flat([modes, own(x)])


def distributed(L, x):
    api = api_of(L)
    inner = api.Sequential([api.Input((3, 2)), L.BatchNormalization(), L.Flatten(), L.Dense(2)])
    return [
        L.TimeDistributed(L.Dense(3, "softmax"))(x),
        L.TimeDistributed(inner)(x),
        L.GRU(2)(L.TimeDistributed(L.LSTM(2))(x)),
    ]


def distributed_masks(L, words, x):
    steps = L.TimeDistributed(L.GRU(2))(L.Masking()(words))
    outputs = [steps, L.GRU(2)(L.TimeDistributed(L.Activation("tanh"))(L.Masking()(x)))]
    return outputs if L is keras.layers else outputs + [L.GRU(2)(steps)]


def stateful(L, x, h):
    return [
        L.LSTM(3, stateful=True, **SEQUENCES)(L.Masking()(x)),
        L.Bidirectional(L.GRU(2, stateful=True))(x),
        L.SimpleRNN(3, stateful=True)(x, initial_state=h),
    ]


def streaming(L, x, h, c):
    twice = L.GRU(2, stateful=True, **SEQUENCES)
    return flat([L.LSTM(3, **STATE)(x, initial_state=[h, c]), twice(twice(x)) if L is keras.layers else twice(x)])


def time_major(L, x):
    options = dict(time_major=True, **SEQUENCES)
    return [L.LSTM(2, **options)(L.Masking()(x)), L.Bidirectional(L.GRU(2, unroll=True, **options))(x)]


def cudnn(api):
    """The kernels need a GPU, so the results are those of plain layers, with weights that Keras itself converts."""
    x = api.Input((4, 3))
    layers = [cudnn_lstm.CuDNNLSTM(2, **SEQUENCES), cudnn_gru.CuDNNGRU(4, **SEQUENCES)]
    model = api.Model(x, [layer(x) for layer in layers])
    for layer, twin in zip(layers, [api.layers.LSTM(2, **SEQUENCES), api.layers.GRU(4, **SEQUENCES)]):
        twin.build(x.shape)

        def call(inputs, layer=layer, twin=twin, **_):
            twin.set_weights(_convert_rnn_weights(twin, layer.get_weights()))
            return twin(inputs)

        layer.call = call
    return model


def convolutional(L, x):
    return flat([
        L.ConvLSTM2D(2, (3, 2), strides=(2, 1), **SEQUENCES, **STATE)(x),
        L.ConvLSTM2D(3, 2, padding="same", dilation_rate=2, use_bias=False, go_backwards=True)(x),
        L.Bidirectional(L.ConvLSTM2D(2, 2, padding="same", **SEQUENCES))(L.Masking()(x)),
    ])


def other_ranks(L, line, volume):
    return [L.ConvLSTM1D(2, 3, strides=2, **SEQUENCES)(line), L.ConvLSTM3D(2, 2, **SEQUENCES)(volume)]


def channels_first(L, x, h, c):
    return flat(L.ConvLSTM2D(2, 2, data_format="channels_first", **SEQUENCES, **STATE)(x, initial_state=[h, c]))


def gaps(L, x, h, back):
    return L.Bidirectional(L.SimpleRNN(1, **SEQUENCES), None)(L.Masking()(x), initial_state=[h, back])


def with_states(batch, length):
    return gappy(batch, length, 2), floats(batch, 3), floats(batch, 3)


case("plain", plain, floats(None, None, 2))
case("masked", masked, *with_states(None, None))
case("gaps", gaps, gappy(1, 3, 1), floats(1, 1), floats(1, 1), formats=("keras2.keras",))
case("unrolled", lambda *given: masked(*given, unroll=True), *with_states(2, 4))
case("cells", cells, *with_states(None, 4), formats=ALL)
case("bidirectional", both_ways, floats(2, 4, 3), formats=ALL)
case("distributed", distributed, floats(None, 4, 3, 2), formats=ALL)
case("distributed_masks", distributed_masks, gappy(3, 4, 2, 2), gappy(None, None, 2))
case("stateful", stateful, gappy(2, None, 2), floats(2, 3), formats=ALL)
case("streaming", streaming, *with_states(2, 1))
case("time_major", time_major, gappy(4, 2, 3), formats=KERAS2)
case("lstm", lambda L, x: L.LSTM(2)(L.LSTM(3, **SEQUENCES)(x)), floats(1, 4, 2))
model_case("cudnn", cudnn, floats(None, 4, 3), formats=KERAS2)
case("conv", convolutional, gappy(None, None, 5, 4, 2))
case("conv_ranks", other_ranks, floats(2, 3, 6, 2), floats(1, 2, 3, 4, 3, 2))
case("conv_first", channels_first, floats(2, 3, 3, 5, 4), floats(2, 2, 4, 3), floats(2, 2, 4, 3), formats=KERAS2)

write()
