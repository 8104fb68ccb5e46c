import os

os.environ["TF_USE_LEGACY_KERAS"] = "1"  # Keras 2's SpectralNormalization uses tf.keras

from fixtures import ALL, KERAS2, KERAS3, case, floats, write

case("batch", lambda L, x: [
    L.BatchNormalization()(x),
    L.BatchNormalization(axis=1, epsilon=0.1, center=False)(x),
    L.BatchNormalization(axis=-2, scale=False)(x),
    L.BatchNormalization(renorm=True)(x),
    L.BatchNormalization(trainable=False)(x),
], floats(None, 2, 3, 4))

case("batch_keras2", lambda L, x: [
    L.BatchNormalization(axis=[1, 3])(x),
    L.BatchNormalization(trainable=False)(x, training=True),
], floats(None, 2, 3, 4), formats=KERAS2)

case("layer", lambda L, x: [
    L.LayerNormalization()(x),
    L.LayerNormalization(axis=1, epsilon=0.1, center=False)(x),
    L.LayerNormalization(axis=[3, 1], scale=False)(x),
    L.UnitNormalization()(x),
    L.UnitNormalization(axis=[1, 2])(x),
], floats(None, 2, 3, 4))

case("group", lambda L, x, y: [
    L.GroupNormalization(2)(x),
    L.GroupNormalization(-1, epsilon=0.1, center=False)(x),
    L.GroupNormalization(1, scale=False)(y),
    L.GroupNormalization(2, axis=1)(y),
], floats(None, None, 2, 6), floats(None, 4, 3))

case("rms", lambda L, x: [
    L.RMSNormalization()(x),
    L.RMSNormalization(axis=[1, 2], epsilon=0.1)(x),
    L.LayerNormalization(rms_scaling=True)(x),
], floats(None, 3, 4), formats=KERAS3)

case("spectral", lambda L, x: [
    L.SpectralNormalization(L.Dense(2))(x),
    L.SpectralNormalization(L.Conv1D(3, 2))(x),
], floats(2, 3, 4), formats=ALL)
case("synchronized", lambda L, x: L.experimental.SyncBatchNormalization()(x), floats(None, 3), formats=KERAS2)

write()
