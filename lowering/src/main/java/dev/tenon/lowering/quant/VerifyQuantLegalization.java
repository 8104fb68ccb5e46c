package dev.tenon.lowering.quant;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.stablehlo.types.QuantTypes;
import dev.tenon.tensorflow.ops.TfQuantized;
import java.util.List;
import java.util.Objects;

/** Fails if anything quantized is left. */
public final class VerifyQuantLegalization implements Pass {
    @Override
    public String name() {
        return "verify-quant-legalization";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        for (Operation op : module.walk())
            if (TfQuantized.UNIFORM.contains(op.def())) throw left(op, "it is a tf.Uniform op");
        for (Value value : QuantTypes.values(module)) {
            if (!TfQuantized.isQint(value) && QuantTypes.of(value) == null) continue;
            Operation at =
                    value.producer() != null ? value.producer() : value.block().parent();
            throw left(Objects.requireNonNull(at), "it has a value of type " + value.type());
        }
    }

    private static Diagnostic left(Operation op, String why) {
        String fix = "run convert-tf-quant-types, quant-convert-tf-quant-ops-to-mhlo and"
                + " stablehlo-legalize-quant-to-math first";
        return new Diagnostic(
                "unsupported-op", "a quantized op is left", List.of(new Diagnostic.Detail(op.describe(), why, fix)));
    }
}
