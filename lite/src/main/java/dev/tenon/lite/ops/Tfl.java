package dev.tenon.lite.ops;

import static dev.tenon.lite.ops.TflOp.NO_CODE;
import static dev.tenon.lite.ops.TflOps.op;
import static dev.tenon.lite.ops.TflOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.Dialect;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpaqueType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Trait;

/** The {@code tfl} dialect: TensorFlow Lite's builtin operators, and the few ops that a file has no operator for. */
public final class Tfl {
    public static final TflOp CONST =
            pure("pseudo_const", NO_CODE, "A constant tensor.", Builtin.CONSTANT_VALUE, Trait.CONSTANT);
    public static final TflOp NO_VALUE =
            pure("no_value", NO_CODE, "An optional operand that is left out.", new Semantics() {
                @Override
                public void infer(Inference op) {
                    op.result(OpaqueType.NONE);
                }
            });
    public static final TflOp YIELD =
            op("yield", NO_CODE, "Gives a region's results.", Semantics.UNKNOWN, Trait.TERMINATOR);

    /** Not pure, so that two states are never merged. */
    public static final TflOp STATE = op(
            "pseudo_state",
            NO_CODE,
            "A variable tensor: it starts as zeros, and the operator that takes it updates it in place.",
            Semantics.UNKNOWN,
            Trait.READS_STATE);

    /** The name under which the app registers a custom operator's kernel. */
    public static final Attr<String> CUSTOM_CODE = Attr.string("custom_code");

    /** What the kernel of a custom operator is given, usually a FlexBuffer. */
    public static final Attr<Bytes> CUSTOM_OPTION = Attr.plain("custom_option", Bytes.class);

    public static final TflOp CUSTOM = op("custom", 32, "An operator whose kernel the app provides.", Semantics.UNKNOWN)
            .runtimes("1.5.0");

    /** Its {@link #CUSTOM_CODE} names it for messages. */
    public static final TflOp UNKNOWN = op(
            "unknown",
            NO_CODE,
            "An operator from a file, whose code, options or types Tenon does not know.",
            Semantics.UNKNOWN);

    /** The version that an op had in the file that it was read from. It is never written with a lower one. */
    public static final Attr<Integer> VERSION = Attr.i32("tfl.version").orElse(1);

    /** Marks the function that runs once, before any signature, to give variables and tables their first values. */
    public static final Attr<Boolean> INITIALIZER = Attr.bool("tfl.initializer").orElse(false);

    public static final Dialect DIALECT = TflOps.DIALECT;

    static {
        TflMath.declare();
        TflArray.declare();
        TflNn.declare();
        TflControl.declare();
        TflRecurrent.declare();
        TflQuantization.declare();
        TflEmbedding.declare();
        TflWindow.declare();
    }

    private Tfl() {}

    /** Whether this is the custom operator that ends an SSD, which the standard runtimes have a kernel for. */
    public static boolean isDetection(Operation op) {
        return op.is(CUSTOM) && op.get(CUSTOM_CODE).equals("TFLite_Detection_PostProcess");
    }
}
