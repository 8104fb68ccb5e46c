from importlib import import_module

from fixtures import ALL, KERAS2, floats, model_case, write


def blocks(api):
    convnext = import_module(f"{api.__name__}.src.applications.convnext")
    inception = import_module(f"{api.__name__}.src.applications.inception_resnet_v2")
    x = api.Input((3, 3, 4))
    y = convnext.StochasticDepth(0.5)(convnext.LayerScale(1e-6, 4)(x))
    return api.Model(x, inception.CustomScaleLayer(0.17)([x, y]))


def deep(api):
    """Like Xception's, its .h5 file ends with a node of the index of its layers."""
    return api.Sequential([api.Input((2,))] + [api.layers.ReLU(name=f"r{i:03}") for i in range(132)])


model_case("blocks", blocks, floats(None, 3, 3, 4), formats=ALL)
model_case("deep", deep, floats(None, 2), formats=KERAS2)

write()
