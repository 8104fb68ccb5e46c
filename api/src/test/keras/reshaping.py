from fixtures import case, floats, ints, write

FIRST = {"data_format": "channels_first"}


def sequences(L, x):
    layers = [L.Cropping1D((1, 0)), L.Cropping1D(1), L.ZeroPadding1D((2, 1)), L.UpSampling1D(3), L.Permute((2, 1))]
    return [layer(x) for layer in [*layers, L.Reshape((-1, 2)), L.Flatten()]]


def images(L, x):
    layers = [L.Cropping2D(((1, 0), (0, 2))), L.Cropping2D(1, **FIRST), L.ZeroPadding2D(((1, 2), (0, 3)))]
    layers += [L.ZeroPadding2D((1, 2), **FIRST), L.UpSampling2D((2, 3)), L.UpSampling2D((3, 1), **FIRST)]
    return [layer(x) for layer in [*layers, L.UpSampling2D((2, 3), interpolation="bilinear"), L.Flatten(**FIRST)]]


def volumes(L, x):
    layers = [L.Cropping3D(((1, 0), (0, 1), (1, 1))), L.ZeroPadding3D((1, 0, 2), **FIRST), L.UpSampling3D((2, 1, 3))]
    return [layer(x) for layer in [*layers, L.UpSampling3D((1, 2, 2), **FIRST), L.Reshape((3, -1))]]


def sized(L, x):
    """Dense needs to know the size of what it is given."""
    flat = [L.Flatten()(L.UpSampling2D(interpolation=name)(x)) for name in ("nearest", "bicubic", "lanczos3")]
    flat.append(L.Flatten()(L.UpSampling1D()(L.Reshape((-1, 3))(x))))
    return [L.RepeatVector(2)(L.Dense(2)(y)) for y in flat]


case("sequences", sequences, floats(None, None, 4))
case("images", images, floats(None, None, None, 3))
case("volumes", volumes, floats(None, 2, 2, 3, 2))
case("sized", sized, floats(None, 3, 2, 2))
case("integers", lambda L, x: [L.UpSampling2D()(x), L.ZeroPadding2D()(x)], ints(None, 2, 3, 1, high=9))

write()
