package dev.tenon.lowering;

import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Legalize;
import dev.tenon.kernels.Batching;
import dev.tenon.lite.file.TensorTypes;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.tensorflow.io.NodeDefs;
import dev.tenon.tensorflow.ops.Tf;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The interpreter with its builtin kernels and nothing else. */
final class BuiltinsOnly implements Legalize.Target {
    static final String FIX_SHAPES =
            "if a size is what is missing, fix the model's input shapes with --input-tensor NAME=1x224x224x3";
    static final String CUT_GRAPH =
            "compute this outside the model, cutting the graph with --input-tensor or --output-tensor";
    static final String EXPORT_AGAIN = "compute this with other ops, or outside the model, and export it again";
    private static final String NO_OPERATOR = "TFLite has no such operator";

    @Override
    public @Nullable String refusal(Operation op) {
        if (op.is(Batching.CALL)) return null; // made only for Tenon's runtime
        if (!Tfl.DIALECT.owns(op.def())) return NO_OPERATOR;
        for (Value result : op.results()) {
            if (!result.isNone() && TensorTypes.code(result.element()) < 0) {
                return "a .tflite file cannot hold " + result.element();
            }
        }
        String refusal = op.def().refusal(op);
        return refusal == null ? null : "it lowers to " + op.name() + ", " + refusal;
    }

    @Override
    public String fix(Operation op, String why) {
        if (Escape.isMutableTable(op))
            return "use a tf.lookup.StaticHashTable; even as a Flex op this table would lose its saved entries";
        String inModel = fixInModel(op, why);
        if (inModel != null) return inModel;
        return orDefine(op, Objects.requireNonNullElse(Escape.adviceOn(op), CUT_GRAPH));
    }

    /** Puts the better advice first, for an op that is not TensorFlow's own. */
    static String orDefine(Operation op, String fix) {
        boolean custom = Tf.DIALECT.owns(op.def()) && op.def().summary().isEmpty() && !NodeDefs.isStandard(op.def());
        return custom ? "define it in terms of other ops with --decompositions; or " + fix : fix;
    }

    @Override
    public String fixOrigin(Operation op, String why) {
        return Objects.requireNonNullElse(fixInModel(op, why), EXPORT_AGAIN);
    }

    private static @Nullable String fixInModel(Operation op, String why) {
        if (why.contains("is switched off")) return "leave out --disable-rule";
        if (why.contains(" cannot be f") || why.contains(" cannot be bf")) return "cast to float32 in the model";
        if (why.contains(" cannot be i") || why.contains(" cannot be ui"))
            return "cast to int32 or float32 in the model";
        if (hasUnknownShape(op) && !why.equals(NO_OPERATOR) && !why.contains(" cannot be !tf_type.string")) {
            return FIX_SHAPES;
        }
        return null;
    }

    static boolean hasUnknownShape(Operation op) {
        for (Value operand : op.operands())
            if (operand.type() instanceof TensorType type && !type.shape().isStatic()) return true;
        return false;
    }

    @Override
    public String complaint() {
        return "cannot be expressed with TFLite's builtin operators";
    }
}
