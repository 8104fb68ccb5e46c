package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.kernels.Composite;

/** Ops that a gradient tape leaves in a model, beyond those of {@link TfMath}. A lowering writes each in terms of others. */
public final class TfGradients {
    public static final OpDef RELU6_GRAD = of("Relu6");
    public static final OpDef LEAKY_RELU_GRAD = of("LeakyRelu");
    public static final OpDef ELU_GRAD = of("Elu");
    public static final OpDef SELU_GRAD = of("Selu");
    public static final OpDef SOFTPLUS_GRAD = of("Softplus");
    public static final OpDef BIAS_ADD_GRAD = pure("BiasAddGrad", "The gradient of a bias.", TfGradients::inferBias);
    public static final OpDef CONCAT_OFFSET =
            pure("ConcatOffset", "Where each part of a ConcatV2 starts.", TfGradients::inferOffsets);

    private TfGradients() {}

    /** Loading the class declares its ops. */
    static void declare() {}

    /** The axis that a bias runs along, which may count from the end. */
    public static int biasAxis(String dataFormat) {
        return dataFormat.equals("NCHW") ? 1 : -1;
    }

    private static OpDef of(String activation) {
        return pure(activation + "Grad", "The gradient of " + activation + ".", Composite.LIKE_FIRST);
    }

    private static void inferBias(Inference op) {
        op.result(op.element(0), Shape.of(op.shape(0).dim(biasAxis(op.get(TfWindows.DATA_FORMAT)))));
    }

    private static void inferOffsets(Inference op) {
        for (int i = 1; i < op.operandCount(); i++) op.result(op.element(i), op.shape(i, 1));
    }
}
