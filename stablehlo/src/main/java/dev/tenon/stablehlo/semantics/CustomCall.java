package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.ir.support.Texts;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.Collections;
import java.util.List;

/** A call of code outside the module. Only the checks run here: passes resolve the other calls that Tenon knows. */
public enum CustomCall implements Interpreter.Directs {
    CUSTOM_CALL;

    @Override
    public void infer(Inference op) {
        op.get(HloAttrs.CALL_TARGET_NAME);
    }

    @Override
    public List<Tensor> run(Operation op, List<Tensor> operands, Interpreter interpreter) {
        String target = op.get(HloAttrs.CALL_TARGET_NAME);
        return switch (target) {
            case "check.expect_eq" -> Expectation.EQUAL.check(op, operands, 0, 0);
            case "check.expect_close" -> Expectation.CLOSE.check(op, operands, 0, 3);
            case "check.expect_almost_eq" -> Expectation.ALMOST_EQUAL.check(op, operands, 0, 1e-3);
            case "check.eq" -> {
                DType dtype = op.operand(0).dtype();
                (dtype.isFloat() || dtype.isComplex() ? Expectation.ALMOST_EQUAL : Expectation.EQUAL)
                        .check(op, operands, 0, 1e-4);
                yield Collections.nCopies(op.resultCount(), Tensor.scalar(DType.BOOL, 1));
            }
            default ->
                throw new Diagnostic(
                        "unsupported-op",
                        "the custom call " + Texts.quote(target) + " cannot be run",
                        List.of(new Diagnostic.Detail(
                                op.describe(),
                                "its code is outside the module, and Tenon does not know it",
                                "export the model without it, from ops that have a StableHLO form")));
        };
    }
}
