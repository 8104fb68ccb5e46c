from fixtures import ALL, KERAS2, KERAS3, case, floats, write

FIRST = {"data_format": "channels_first"}

case("sequences", lambda L, x: [
    L.Conv1D(3, 3, activation="relu")(x),
    L.Conv1D(2, 2, strides=2, padding="same", use_bias=False)(x),
    L.Conv1D(2, 3, padding="causal", dilation_rate=2)(x),
    L.Conv1D(6, 2, groups=2)(x),
    L.Conv1DTranspose(2, 3, strides=2)(x),
    L.Conv1DTranspose(2, 3, strides=3, padding="same", output_padding=1)(x),
    L.DepthwiseConv1D(2, strides=2, depth_multiplier=2)(x),
    L.SeparableConv1D(3, 2, padding="same", dilation_rate=2, depth_multiplier=2)(x),
], floats(None, None, 4))

for name, shape in {"images": (2, 6, 7, 4), "any_images": (None, None, None, 4)}.items():
    case(name, lambda L, x: [
        L.Conv2D(3, (3, 2), strides=(2, 1), padding="same", activation="relu")(x),
        L.Conv2D(2, 2, dilation_rate=(2, 1))(x),
        L.Conv2D(6, 2, groups=2, use_bias=False)(x),
        L.Conv2DTranspose(2, (3, 2), strides=(2, 3))(x),
        L.Conv2DTranspose(2, 4, strides=2, padding="same")(x),
        L.Conv2DTranspose(2, 3, strides=2, output_padding=(1, 0))(x),
        L.Conv2DTranspose(2, (3, 4), strides=2, padding="same", output_padding=(0, 1))(x),
        L.DepthwiseConv2D((2, 3), strides=2, padding="same", depth_multiplier=2)(x),
        L.DepthwiseConv2D(2, dilation_rate=2)(x),
        L.SeparableConv2D(3, 3, strides=2, depth_multiplier=2, activation="tanh")(x),
    ], floats(*shape))

case("dilated_transposed", lambda L, x: L.Conv2DTranspose(2, 3, dilation_rate=2, padding="same")(x), floats(1, 6, 6, 2), formats=KERAS2)
case("strided_dilated", lambda L, x: L.DepthwiseConv2D(2, 2, "same", dilation_rate=3)(x), floats(1, 6, 7, 2), formats=KERAS3)
case("causal_separable", lambda L, x: L.SeparableConv1D(2, 3, padding="causal")(x), floats(2, 5, 3), formats=KERAS2)
case("separable", lambda L, x: L.SeparableConv2D(2, 2)(x), floats(1, 3, 3, 2), formats=ALL)
case("plain", lambda L, x: L.Conv2D(2, 3, padding="same")(x), floats(1, 4, 5, 2), formats=KERAS2)

case("volumes", lambda L, x: [
    L.Conv3D(2, (2, 3, 1), strides=(1, 2, 1), padding="same")(x),
    L.Conv3DTranspose(2, (2, 3, 1), strides=(2, 1, 2), padding="same")(x),
    L.Conv3DTranspose(1, 2, strides=2, output_padding=1)(x),
], floats(None, 3, 4, 5, 2))
case("two_batch_axes", lambda L, x: L.Conv2D(2, 2)(x), floats(None, 2, 3, 4, 2), formats=KERAS2)

case("channels_first", lambda L, x, y, z: [
    L.Conv1D(3, 2, padding="causal", groups=3, **FIRST)(x),
    L.SeparableConv1D(2, 2, **FIRST)(x),
    L.Conv2D(6, 2, groups=2, activation="softmax", **FIRST)(y),  # without groups, TensorFlow needs a GPU
    L.DepthwiseConv2D(2, **FIRST)(y),
    L.Conv3D(3, 2, **FIRST)(z),
], floats(2, 3, 5), floats(None, 2, 4, 5), floats(1, 2, 3, 4, 3), formats=KERAS3)

case("locally_connected", lambda L, x, y: [
    layer(2, size, strides=strides, padding=padding, data_format=layout, implementation=implementation)(z)
    for layer, size, strides, z in [(L.LocallyConnected1D, 2, 2, x), (L.LocallyConnected2D, (2, 3), (1, 2), y)]
    for layout in ("channels_last", "channels_first")
    for implementation, padding in [(1, "valid"), (2, "same"), (3, "valid")]
], floats(None, 5, 4), floats(None, 3, 4, 3), formats=KERAS2)

write()
