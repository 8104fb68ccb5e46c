package dev.tenon.lowering;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.file.CustomOptions;
import dev.tenon.lite.file.TensorTypes;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.tensorflow.io.NodeDefs;
import dev.tenon.tensorflow.ops.Tf;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A way to keep a TensorFlow op that has no lowering, as a custom operator whose kernel the app must bring. */
public enum Escape {
    /** Standard TensorFlow ops, run by the Flex delegate. */
    FLEX("--select-tf-ops", "the app must then include the Flex delegate"),
    /** Any op, under its own name. */
    CUSTOM("--allow-custom-ops", "the app must then register a kernel for it");

    private static final Set<String> PYTHON = Set.of("PyFunc", "PyFuncStateless", "EagerPyFunc");

    /** The interpreter's own set of kernels has these, as custom operators. */
    private static final Set<String> STOCK = Set.of("AudioSpectrogram", "Mfcc");

    private static final String STOCK_ADVICE =
            "convert with --allow-custom-ops; the standard interpreter has a kernel for it";

    private final String flag;
    private final String duty;

    Escape(String flag, String duty) {
        this.flag = flag;
        this.duty = duty;
    }

    /** How the user can keep an op, or null if there is no way. */
    static @Nullable String adviceOn(Operation op) {
        if (STOCK.contains(op.def().shortName())) return STOCK_ADVICE;
        for (Escape escape : values()) if (escape.wrap(op) != null) return escape.advice();
        return null;
    }

    private String advice() {
        return "convert with " + flag + "; " + duty;
    }

    /** The same refusal for one who wants to run the model in Tenon, which has no kernels for what escapes. */
    public static Diagnostic withoutAdvice(Diagnostic refusal) {
        List<Diagnostic.Detail> details = new ArrayList<>();
        for (Diagnostic.Detail detail : refusal.details()) {
            String fix = detail.fix().replace(STOCK_ADVICE, BuiltinsOnly.CUT_GRAPH);
            for (Escape escape : values()) fix = fix.replace(escape.advice(), BuiltinsOnly.CUT_GRAPH);
            details.add(new Diagnostic.Detail(detail.where(), detail.why(), fix));
        }
        if (details.equals(refusal.details())) return refusal;
        return new Diagnostic(refusal.code(), Texts.headline(refusal), details);
    }

    String warning(Collection<String> codes) {
        if (STOCK.containsAll(codes))
            return "the file has " + Texts.join(codes) + ", so it needs the standard interpreter's full set of kernels";
        return "the file has " + Texts.join(codes) + ", so "
                + (this == FLEX ? "the app must include the Flex delegate" : "the app must register a kernel for each");
    }

    /** The attributes of the custom operator that stands for an op, or null if there can be none. */
    @Nullable
    Attributes wrap(Operation op) {
        String name = op.def().shortName();
        if (!canLeave(op) || (this == FLEX && (!NodeDefs.isStandard(op.def()) || PYTHON.contains(name)))) return null;
        try {
            Bytes options = this == FLEX
                    ? CustomOptions.ofFlexOp(name, NodeDefs.serialize(op))
                    : CustomOptions.ofAttributes(op.attributes());
            return Attributes.EMPTY
                    .with(Tfl.CUSTOM_CODE, this == FLEX ? "Flex" + name : name)
                    .with(Tfl.CUSTOM_OPTION, options);
        } catch (InvalidOpException unencodable) {
            return null;
        }
    }

    /** The entries of such a table are in the checkpoint, and a kernel in the app would start without them. */
    static boolean isMutableTable(Operation op) {
        String name = op.def().shortName();
        return name.contains("MutableHashTable") || name.contains("MutableDenseHashTable");
    }

    /** A handle means something only to the kernels that made it, so an op cannot take one from a builtin. */
    private static boolean canLeave(Operation op) {
        if (!Tf.DIALECT.owns(op.def()) || !op.regions().isEmpty() || op.has(Trait.TERMINATOR)) return false;
        if (isMutableTable(op)) return false;
        for (Value operand : op.operands()) {
            Operation producer = operand.producer();
            boolean fromBuiltin = producer == null || (producer.def() instanceof TflOp && !producer.is(Tfl.CUSTOM));
            if (operand.element() instanceof HandleType && fromBuiltin) return false;
        }
        for (Value result : op.results()) if (TensorTypes.code(result.element()) < 0) return false;
        return true;
    }
}
