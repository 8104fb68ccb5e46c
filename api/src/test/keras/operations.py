"""keras.ops in Keras 3, and TensorFlow's functions in Keras 2."""

import numpy as np
import tensorflow as tf
from fixtures import KERAS2, KERAS3, case, floats, ints, model_case, write
from keras import ops
from tf_keras.src.engine.base_layer import TensorFlowOpLayer
from tf_keras.src.layers.core.tf_op_layer import TFOpLambda

SEQUENCES = floats(None, 4, 3)
FRACTIONS = floats(None, 3, low=0.1, high=0.9)
IMAGES = floats(None, 4, 6, 4, low=0, high=1)
POSITIONS = ints(None, 3, high=3)
DOMINANT = np.eye(3, dtype="float32") * 7
KERNEL = np.linspace(-1, 1, 48, dtype="float32").reshape(2, 3, 4, 2)


def keras3(name, body, *inputs, formats=KERAS3):
    case(name, lambda _, *xs: body(*xs), *inputs, formats=formats)


def keras2(name, body, *inputs, formats=KERAS2):
    case(name, lambda _, *xs: body(*xs), *inputs, formats=formats)


def each(module, names, *arguments, **named):
    return [getattr(module, name)(*arguments, **named) for name in names.split()]


def operators(x, y):
    a, b = x > 0.5, y <= 0.5
    return [x + y, 1 - x, x * 2, 2 / x, x // 0.25, x % 0.3, x**2, -x, abs(x - y), x < y, x >= y, a & b, a | b, a ^ b, ~a]


def subscripts(x):
    return [x[:, 0], x[..., -1], x[:, None, 1:3], x[:, ::-1, :-1], x[-1], x[:, 1 : 2**31 - 1 : 2, None, ...]]


keras3("operators", operators, FRACTIONS, FRACTIONS)
keras2("tf_operators", operators, FRACTIONS, FRACTIONS, formats=KERAS2 + ("keras2.keras",))
keras3("subscripts", subscripts, SEQUENCES, formats=KERAS3 + ("keras3.h5",))
keras2("tf_subscripts", lambda x: subscripts(x) + [
    x[:, : tf.shape(x)[0] - 1], x[:, tf.shape(x)[0] - 2], tf.reduce_sum(x[x[:, 0, 0] > -1], 0),
], SEQUENCES)
case("namesakes", lambda L, x: [
    L.Add()([x, x]), ops.add(x, 1), L.Reshape((12,))(x), ops.reshape(x, (-1, 6)), L.Softmax()(x), ops.softmax(x, 1),
    L.Concatenate()([x, x]), ops.concatenate([x, x], 1), ops.cast(x, "int32"), x * np.float32([1, 2, 3]),
], SEQUENCES, formats=KERAS3 + ("keras3.h5",))

keras3("promotion", lambda x, i, u, n: [
    i + 1, i * 0.5, i / 2, i + x, i // 2, i % 2, u + i, u / 255, u > 300, n + i, n * 2, (x > 0.5) * x, (x > 0.5) + 1,
    x + np.int32([1, 2, 3]), x - ops.ones(3), ops.sqrt(i), ops.mean(i), ops.sum(x > 0.5, 1), ops.where(i, 1, 0.5),
    ops.not_equal(i, 0), ops.any(i, -1), ops.concatenate([x, i], 1), ops.max(x > 0.5, 1),
    *each(ops, "bitwise_and bitwise_or bitwise_xor", i, i + 1),
], FRACTIONS, POSITIONS, ints(None, 3, high=256, dtype="uint8"), ints(None, 3, high=9, dtype="int64"))

keras3("elementwise", lambda x, y: [
    *each(ops, "abs sign square reciprocal floor ceil sqrt rsqrt exp expm1 log log1p log2 log10 sin cos tan arcsin "
          "arccos arctan sinh cosh tanh arcsinh arctanh erf isnan isinf isfinite copy stop_gradient", x),
    *each(ops, "divide true_divide divide_no_nan maximum minimum arctan2 equal", x, y),
    ops.arccosh(x + 1), ops.round(x * 9), ops.round(x, 1), ops.clip(x, 0.3, 0.6), ops.where(x > y, x, 0),
    ops.convert_to_tensor(x * 9, "int32"),
], FRACTIONS, FRACTIONS)
keras2("tf_elementwise", lambda x, y: [
    *each(tf.math, "sign square reciprocal floor ceil sqrt rsqrt exp expm1 log log1p sin cos tan asin acos atan sinh "
          "cosh tanh asinh atanh erf is_nan is_inf is_finite round rint", x),
    *each(tf.math, "add divide divide_no_nan multiply_no_nan floordiv maximum minimum squared_difference atan2 equal "
          "not_equal", x, y),
    *each(tf, "identity stop_gradient convert_to_tensor", x),
    tf.math.acosh(x + 1), tf.realdiv(x, y), tf.add_n([x, y, x]), tf.scalar_mul(2.0, x), tf.multiply(3.0, x),
    tf.math.logical_xor(x > 0.5, y > 0.5), tf.clip_by_value(x, 0.3, y + 0.3), tf.where(x > y, 0.0, x),
    tf.compat.v1.where(x[:, 0] > 0.5, x, y), tf.where(x > 0), tf.cast(x * 9, tf.int32) * 2,
    tf.cast(x * 255, tf.uint8) / 255,
], FRACTIONS, FRACTIONS)

keras3("reductions", lambda x: [
    *each(ops, "sum prod max amax min amin mean var std logsumexp argmin cumsum cumprod sort argsort norm", x, axis=1),
    ops.sum(x), ops.mean(x, (1, -1), True), ops.max(x, -1, initial=1), ops.all(x > -1, 2), ops.argmax(x),
    ops.argmax(x, -1, True), ops.cumsum(x), ops.count_nonzero(x > 0, 1), ops.norm(x, 1, -1), ops.norm(x, 3, 1, True),
    ops.norm(x, axis=(1, 2)), *ops.moments(x, [1]), *ops.top_k(x, 2), ops.sort(ops.cast(x * 9, "int32")),
], SEQUENCES)
keras2("tf_reductions", lambda x: [
    *each(tf.math, "reduce_sum reduce_prod reduce_max reduce_min reduce_mean reduce_variance reduce_std "
          "reduce_logsumexp reduce_euclidean_norm argmin cumprod", x, 1),
    tf.reduce_sum(x), tf.reduce_mean(x, [1, -1], True), tf.reduce_any(x > 1, 2), tf.reduce_all(x > -1, 2),
    tf.argmax(x), tf.argmax(x, -1, tf.int32), tf.cumsum(x, 1, True, True), tf.math.count_nonzero(x > 0, 1),
    tf.norm(x, axis=-1), tf.norm(x, 1), *tf.nn.moments(x, [1], keepdims=True), *tf.math.top_k(x, 2), tf.sort(x, 1),
    tf.argsort(x, direction="DESCENDING"), tf.compat.v1.reduce_sum(x, 1, keep_dims=True),
], SEQUENCES)

keras3("arrays", lambda x, i: [
    ops.ravel(x), ops.expand_dims(x, (1, -1)), ops.squeeze(x[:, :1], 1), ops.transpose(x), ops.transpose(x, (0, 2, 1)),
    ops.swapaxes(x, 1, -1), ops.moveaxis(x, 0, -1), ops.flip(x, 1), ops.roll(x, 1, -1), ops.roll(x, 2),
    ops.hstack([x, x]), ops.append(x, x, 2), ops.stack([x, -x], -1), *ops.split(x, 2, 1), *ops.split(x, [1, 3], 1),
    *ops.unstack(x, axis=2), ops.tile(x, [2, 1]), ops.repeat(x, 2, 1), ops.repeat(x, [1, 0, 2], 2),
    ops.broadcast_to(x[0], (2, 4, 3)), ops.pad(x, ((0, 0), (1, 2), (0, 1))),
    ops.pad(x, ((0, 0), (1, 2), (0, 1)), "reflect"), ops.pad(x, ((0, 0), (1, 0), (0, 0)), constant_values=2.0),
    ops.slice(x, (0, 1, 0), (2, 2, 3)), ops.take(x, np.int32([2, -1]), 1), ops.take(x, i - 1, 2),
    ops.take_along_axis(x, i[:, None] - 1, 1), ops.take_along_axis(x, i[:, :, None], 1), ops.tril(x), ops.triu(x, 1),
    ops.size(x), ops.zeros_like(x), ops.ones_like(x, "int32"), ops.full_like(x, 2), ops.one_hot(i, 4),
    ops.diff(x, axis=1),
], SEQUENCES, POSITIONS)
keras2("tf_arrays", lambda x, i: [
    tf.reshape(x, [tf.shape(x)[0], -1]), tf.reshape(x, (-1, 2)), tf.ensure_shape(x, [None, 4, 3]), tf.expand_dims(x, -1),
    tf.squeeze(x[:, :1], 1), tf.transpose(x), tf.transpose(x, [0, 2, 1]), tf.linalg.matrix_transpose(x),
    tf.reverse(x, [1]), tf.roll(x, [1, -1], [1, 2]), tf.concat([x, -x], -1), tf.stack([x, -x], 1), *tf.split(x, 2, 1),
    *tf.split(x, [1, -1], 2), *tf.unstack(x, axis=2), tf.tile(x, [1, 2, 1]), tf.repeat(x, 2, 1),
    tf.repeat(x[:1], tf.shape(x)[0], 0), tf.broadcast_to(x[0], tf.shape(x)), tf.pad(x, [[0, 0], [1, 2], [0, 1]]),
    tf.pad(x, [[0, 0], [1, 2], [0, 1]], "SYMMETRIC"), tf.slice(x, [0, 1, 0], [-1, 2, 3]),
    tf.strided_slice(x, [0, 1], [0, 3], [1, 1], begin_mask=1, end_mask=1), tf.gather(x, [2, 0], axis=1),
    tf.gather(x, i, batch_dims=1), tf.nn.embedding_lookup(x, i), tf.gather_nd(x, i),
    tf.boolean_mask(x, [True, False, True], axis=2), tf.linalg.band_part(x, -1, 0), tf.size(x), tf.rank(x),
    tf.zeros(tf.shape(x)), tf.ones([tf.shape(x)[0], 2], tf.int32), tf.fill(tf.shape(i), 0.5), tf.zeros_like(x),
    tf.ones_like(i), tf.range(tf.shape(x)[0]), tf.range(1, tf.shape(x)[0], 2), tf.one_hot(i, 4),
    tf.one_hot(i, 3, 5, -1, 1), tf.sequence_mask(i[:, 0], 4),
    tf.random.normal(tf.shape(x), x, 1e-9), tf.random.uniform(tf.shape(x), x, x + 1e-7),
    *each(tf.bitwise, "bitwise_and bitwise_or bitwise_xor", i, i + 1),
], SEQUENCES, POSITIONS)

keras3("products", lambda x, y: [
    x @ KERNEL[0, :, :, 0], ops.matmul(y, np.float32([1, 2, 3])), ops.matmul(y[0], ops.swapaxes(x, 1, 2)),
    ops.dot(x, KERNEL[0, :, 0]), ops.tensordot(x, x[0]), ops.tensordot(x, y, ([2], [1])), ops.outer(y[0], x[0]),
    ops.einsum("btc,bc->bt", x, y), ops.einsum("...c,...c->...", x, x), ops.einsum("bj,ba", y, y), ops.einsum("btc,bc,bd->bdt", x, y, y),
    *each(ops, "inv det", x[:, :3] + DOMINANT), ops.solve(x[:, :3] + DOMINANT, y),
], SEQUENCES, FRACTIONS)
keras2("tf_products", lambda x, y: [
    x @ KERNEL[0, :, :, 0], tf.matmul(x, x, transpose_b=True), tf.matmul(y, y, transpose_a=True),
    tf.linalg.matvec(x, y), tf.tensordot(x, KERNEL[0, :, 0], 1), tf.tensordot(x, y, [[2], [1]]),
    *each(tf.linalg, "inv det", x[:, :3] + DOMINANT), tf.linalg.solve(x[:, :3] + DOMINANT, y[..., None]),
], SEQUENCES, FRACTIONS)

keras3("neural", lambda x: [
    *each(ops, "relu relu6 selu sigmoid softplus softsign hard_sigmoid hard_silu hard_tanh tanh_shrink log_sigmoid "
          "leaky_relu elu silu gelu softmax log_softmax normalize rms_normalization", x),
    ops.leaky_relu(x, 0.1), ops.elu(x, 0.5), ops.gelu(x, False), ops.softmax(x, None), ops.log_softmax(x, 1),
    ops.normalize(x, 1, 1), ops.batch_normalization(x, x[0, :, 0], abs(x[1, :, 0]) + 1, 1, x[0, :, 1], x[0, :, 2]),
], floats(None, 4, 3, low=-7, high=7))
keras2("tf_neural", lambda x: [
    *each(tf.nn, "relu relu6 selu sigmoid softplus softsign leaky_relu elu silu gelu softmax log_softmax", x),
    tf.math.log_sigmoid(x), tf.nn.leaky_relu(x, 0.1), tf.nn.silu(x, 2.0), tf.nn.gelu(x, True), tf.nn.softmax(x, 1),
    tf.nn.bias_add(x, [1.0, 2.0, 3.0]), tf.nn.l2_normalize(x, -1),
    tf.nn.batch_normalization(x, *tf.nn.moments(x, 1, keepdims=True), None, [1.0, 2.0, 3.0], 0.1),
], floats(None, 4, 3, low=-7, high=7))

keras3("images", lambda x: [
    *(ops.image.resize(x, (3, 8), method) for method in ("bilinear", "nearest", "bicubic", "lanczos3")),
    ops.image.resize(x, (2, 3), antialias=True), ops.image.resize(x, (3, 2), data_format="channels_first"),
    ops.depth_to_space(x, 2), ops.space_to_depth(x, 2), ops.image.extract_patches(x, (2, 3)), ops.max_pool(x, 2),
    ops.average_pool(x, (3, 2), 1, "same"), ops.conv(x, KERNEL, 2, "same"), ops.depthwise_conv(x, KERNEL),
    *each(ops.image, "rgb_to_grayscale rgb_to_hsv hsv_to_rgb", x[..., :3]),
], IMAGES)
keras2("tf_images", lambda x: [
    *(tf.image.resize(x, (3, 8), method) for method in ("bilinear", "nearest", "area")),
    tf.image.resize(x, tf.shape(x)[1:3] * 2), tf.compat.v1.image.resize_images(x, (3, 8), align_corners=True),
    *each(tf.compat.v1.image, "resize_bilinear resize_nearest_neighbor", x, (3, 8)),
    tf.nn.depth_to_space(x, 2), tf.nn.space_to_depth(x, 2),
    tf.image.extract_patches(x, [1, 2, 2, 1], [1, 1, 2, 1], [1, 2, 1, 1], "SAME"),
    *each(tf.nn, "max_pool max_pool2d avg_pool avg_pool2d", x, 2, [1, 2], "SAME"),
    tf.nn.conv2d(x, KERNEL, 1, "SAME", dilations=2), tf.nn.depthwise_conv2d(x, KERNEL, [1, 2, 2, 1], "VALID"),
    *each(tf.image, "rgb_to_grayscale rgb_to_hsv hsv_to_rgb flip_left_right flip_up_down", x[..., :3]),
    tf.image.grayscale_to_rgb(x[..., :1]), tf.image.per_image_standardization(x), tf.nn.lrn(x, 1, 2.0, 0.5, 0.75),
    tf.image.crop_to_bounding_box(x, 1, 2, 2, 3),
], IMAGES)

# Applied to a model's tensors, these are recorded as the functions that they call.
keras2("tf_composites", lambda x, y: [
    TFOpLambda(tf.linalg.matvec)(x, y), TFOpLambda(tf.math.divide)(y, y + 1), TFOpLambda(tf.math.floordiv)(y, 0.25),
    TFOpLambda(tf.math.logical_xor)(x > 0, x < 1), *TFOpLambda(tf.nn.moments)(x, [1]),
    TFOpLambda(tf.nn.batch_normalization)(x, y[0], y[1], y[2], None, 0.1), tf.compat.v1.nn.max_pool(x[..., None], 2, 1, "VALID"),
], SEQUENCES, FRACTIONS)


def masks(cast):
    """Operations drop a mask, but for a cast that changes nothing."""

    def body(L, i):
        x = L.Embedding(3, 2, mask_zero=True)(i)
        return [L.GlobalAveragePooling1D()(y) for y in (x * 2, x + x, x[:, :], cast(x, "float32"))]

    return body


case("masks", masks(ops.cast), ints(None, 9, high=3), formats=KERAS3)
case("tf_masks", masks(tf.cast), ints(None, 9, high=3), formats=KERAS2)


def nodes(api):
    """The layers that TensorFlow 2.0 to 2.3 made of functions."""

    def node(op, inputs, constants=None, **attributes):
        count = len(inputs) + len(constants or {})
        node_def = {"name": op, "op": op, "input": [f"in{i}" for i in range(count)], "attr": {"T": FLOAT, **attributes}}
        constants = {i: np.asarray(value) for i, value in (constants or {}).items()}
        return TensorFlowOpLayer(node_def, op, constants)(inputs)

    FLOAT, INT = {"type": "DT_FLOAT"}, {"type": "DT_INT32"}
    window = {"list": {"i": ["1", "2", "2", "1"]}}
    x = api.Input(batch_shape=IMAGES[0], name="x0")
    bounds = {1: np.int32([0, 1]), 2: np.int32([0, 2]), 3: np.int32([1, 1])}
    return api.Model(x, [
        node("Sub", [x], {0: np.float32(1)}),
        node("LeakyRelu", [node("Neg", [x])], alpha={"f": 0.1}),
        node("Mean", [x], {1: np.int32([1, 2])}, keep_dims={"b": True}),
        node("ConcatV2", [x, x], {2: np.int32(-1)}, N={"i": "2"}),
        node("StridedSlice", [x], bounds, Index=INT, begin_mask={"i": "1"}, end_mask={"i": "1"}, shrink_axis_mask={"i": "2"}),
        node("MaxPool", [x], ksize=window, strides=window, padding={"s": "U0FNRQ=="}),
        node("Shape", [x], out_type=INT),
        *node("Split", [x], {0: np.int32(3)}, num_split={"i": "2"}),
    ])


model_case("tf_nodes", nodes, IMAGES, formats=KERAS2)

write()
