from fixtures import ALL, KERAS2, KERAS3, case, floats, ints, write

MODES = ("one_hot", "multi_hot", "count")


def scaled(L, x):
    layers = [L.Rescaling(0.5), L.Rescaling([1.0, 2.0, 3.0], -1), L.Normalization(mean=1.0, variance=4.0)]
    layers += [L.Normalization(1, mean=[1, 2], variance=[3, 4], invert=True)]
    return [layer(x) for layer in layers + [L.Normalization(axis) for axis in (-1, None, (1, 2))]]


def categories(L, x, one, many):
    results = [L.Discretization([-1.0, 0.0, 0.5], output_mode=mode)(x) for mode in ("int", "multi_hot", "count")]
    return results + [L.CategoryEncoding(4, mode)(one if mode == "one_hot" else many) for mode in MODES]


def lookups(L, x):
    options = [{}, {"mask_token": 0}, {"num_oov_indices": 3, "mask_token": 1}, {"output_mode": "count", "mask_token": 0}]
    return [L.IntegerLookup(vocabulary=[5, 2, 7], **each)(x) for each in options] + [L.IntegerLookup(vocabulary=[-1, 4])(x)]


def resized(L, x):
    layers = [L.Resizing(3, 9, name) for name in ("bilinear", "nearest", "bicubic", "lanczos5")]
    layers += [L.Resizing(4, 2, crop_to_aspect_ratio=True), L.CenterCrop(2, 3), L.CenterCrop(8, 3)]
    return [L.Dense(1)(L.Flatten()(layer(x))) for layer in layers]


def resized3(L, x, pixels):
    layers = [L.Resizing(3, 2, antialias=True), L.Resizing(4, 3, data_format="channels_first")]
    layers += [L.Resizing(*size, pad_to_aspect_ratio=True, fill_value=2.0) for size in [(6, 3), (2, 7)]]
    return [L.Dense(2)(layer(x)) for layer in layers] + [L.Resizing(4, 4)(pixels)]


def any_size(L, x):
    layers = [L.Resizing(4, 6), L.Resizing(4, 2, crop_to_aspect_ratio=True), L.CenterCrop(2, 3)]
    return [L.Dense(2)(layer(x)) for layer in layers]


def augmented(L, x):
    layers = [L.RandomFlip(), L.RandomRotation(0.2), L.RandomZoom(0.2), L.RandomTranslation(0.2, 0.2)]
    layers += [L.RandomContrast(0.2), L.RandomBrightness(0.2)]
    if hasattr(L, "AugMix"):
        layers += [L.AugMix(), L.CutMix(), L.MixUp(), L.RandAugment(), L.RandomColorDegeneration(0.5), L.RandomErasing()]
        layers += [L.RandomColorJitter(hue_factor=0.5), L.RandomElasticTransform(), L.RandomGaussianBlur(), L.RandomHue(0.5)]
        layers += [L.RandomGrayscale(1.0), L.RandomInvert(), L.RandomPerspective(), L.RandomPosterization(2)]
        layers += [L.RandomSaturation(0.5), L.RandomSharpness(0.5), L.RandomShear(0.5), L.Solarization(0.5, 0.5)]
    else:
        layers += [L.RandomHeight(0.2), L.RandomWidth(0.2)]
    for layer in layers:
        x = layer(x)
    return L.Dense(2)(x)


case("scaled", scaled, floats(None, 2, 3), formats=ALL)
case("categories", categories, floats(None, 5), ints(None, 1, high=4), ints(None, 5, high=4))
case("lookups", lookups, ints(None, 8, high=9, dtype="int64"))
case("resized", resized, floats(None, 5, 6, 2))
case("resized3", resized3, floats(None, 5, 6, 2), ints(None, 2, 2, 1, high=256, dtype="uint8"), formats=KERAS3)
case("any_size", any_size, floats(None, None, None, 3))
case("crops", lambda L, x: [L.CenterCrop(4, 2)(x), L.RandomCrop(2, 3)(x)], floats(None, None, None, 1), formats=KERAS2)
case("augmented", augmented, floats(None, 4, 4, 3))
case(
    "pipeline",
    lambda L, x: L.Pipeline([L.RandomFlip(), L.Rescaling(1 / 255), L.Normalization(), L.CenterCrop(2, 2)])(x),
    ints(None, 3, 4, 2, high=256, dtype="uint8"),
    formats=KERAS3,
)

write()
