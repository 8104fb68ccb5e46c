import tensorflow as tf
from fixtures import KERAS2, KERAS3, case, floats, ints, write

COMMON = """linear relu relu6 leaky_relu elu selu gelu sigmoid hard_sigmoid tanh softplus softsign exponential swish silu
    mish softmax log_softmax""".split()
NEWER = """celu sparse_sigmoid log_sigmoid hard_swish hard_tanh tanh_shrink soft_shrink hard_shrink squareplus
    sparse_plus glu sparsemax""".split()
WIDE = floats(None, 3, 4, low=-7, high=7)


def built(layer):
    """Keras 3 would not make its weights before the first real call."""
    layer.build((None, 2))
    return layer


case("names", lambda L, x: [L.Activation(name)(x) for name in COMMON], WIDE)
case("newer", lambda L, x: [L.Activation(name)(x) for name in NEWER], floats(None, 3, 4), formats=KERAS3)
case(
    "serialized",
    lambda L, x: [L.Dense(2, f)(x) for f in (L.LeakyReLU(0.1), L.ReLU(1.0), built(L.PReLU()), tf.nn.silu, tf.nn.relu6)],
    floats(None, 4),
    formats=("keras3.keras", "keras2.keras", "keras2.h5"),
)
case(
    "layers",
    lambda L, x: [
        layer(x)
        for layer in (
            *(L.ReLU(*options) for options in [(), (6,), (1,), (None, 0.1), (3, 0.2), (None, 0, 1.5), (4, 0.3, 1), (1, 0, 2)]),
            *(L.LeakyReLU(), L.LeakyReLU(1.5), L.ELU(), L.ELU(0.4), L.PReLU(), L.PReLU(shared_axes=[1])),
            *(L.Softmax(), L.Softmax(1), L.Softmax([1, 2])),
        )
    ],
    WIDE,
)
case("thresholded", lambda L, x: L.ThresholdedReLU(0.7)(x), WIDE, formats=KERAS2)
case("masked_softmax", lambda L, x, m: L.Softmax()(x, mask=m), floats(None, 4, 2), ints(None, 4, 2, high=2, dtype="bool"))

write()
