package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import dev.tenon.tensorflow.ops.Tf;
import java.util.List;
import java.util.stream.Stream;

/** Regularization and augmentation, which act in training only. */
final class TrainingLayers {
    static final List<Layer> REGULARIZATION = Stream.of(
                    "Dropout",
                    "SpatialDropout1D",
                    "SpatialDropout2D",
                    "SpatialDropout3D",
                    "AlphaDropout",
                    "GaussianDropout",
                    "GaussianNoise",
                    "ActivityRegularization")
            .map(kind -> Layer.keepingMask(kind, TrainingLayers::unchanged))
            .toList();

    static final List<Layer> AUGMENTATION = Stream.of(
                    "AugMix",
                    "CutMix",
                    "MixUp",
                    "RandAugment",
                    "RandomBrightness",
                    "RandomColorDegeneration",
                    "RandomColorJitter",
                    "RandomContrast",
                    "RandomElasticTransform",
                    "RandomErasing",
                    "RandomFlip",
                    "RandomGaussianBlur",
                    "RandomGrayscale",
                    "RandomHeight",
                    "RandomHue",
                    "RandomInvert",
                    "RandomPerspective",
                    "RandomPosterization",
                    "RandomRotation",
                    "RandomSaturation",
                    "RandomSharpness",
                    "RandomShear",
                    "RandomTranslation",
                    "RandomWidth",
                    "RandomZoom",
                    "Solarization")
            .map(kind -> Layer.droppingMask(
                    kind,
                    call -> call.graph().cast(unchanged(call), call.policy().compute())))
            .toList();

    private TrainingLayers() {}

    private static Value unchanged(Call call) {
        call.spec().config().fields().keySet().forEach(call.options()::ignore);
        // Keras 2 gives a new tensor, whose mask can change apart from the input's.
        return call.version().isKeras3() ? call.input() : call.graph().call(Tf.IDENTITY, call.input());
    }
}
