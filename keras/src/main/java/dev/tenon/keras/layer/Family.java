package dev.tenon.keras.layer;

import java.util.List;

/** A heading of the reference, and the layers under it. */
public record Family(String title, List<Layer> layers) {
    /** Those of Keras's layer classes. */
    public static final List<Family> CLASSES = List.of(
            new Family("Models", Models.LAYERS),
            new Family("Core", CoreLayers.LAYERS),
            new Family("Activation", ActivationLayers.LAYERS),
            new Family("Convolution", ConvolutionLayers.LAYERS),
            new Family("Pooling", PoolingLayers.LAYERS),
            new Family("Normalization", NormalizationLayers.LAYERS),
            new Family("Attention", AttentionLayers.LAYERS),
            new Family("Recurrent", RecurrentLayers.LAYERS),
            new Family("Recurrent cells", CellLayers.LAYERS),
            new Family("Merging", MergingLayers.LAYERS),
            new Family("Reshaping", ReshapingLayers.LAYERS),
            new Family("Features", FeatureLayers.LAYERS),
            new Family("Images", ImageLayers.LAYERS),
            new Family("Sound", SoundLayers.LAYERS),
            new Family("Regularization", TrainingLayers.REGULARIZATION),
            new Family("Augmentation", TrainingLayers.AUGMENTATION),
            new Family("Parts of keras.applications", ApplicationLayers.LAYERS));
}
