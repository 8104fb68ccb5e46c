package dev.tenon.runtime.gemm;

import static dev.tenon.lite.ops.Activation.ACTIVATION;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Pattern;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.Activation;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;

/** conv(x) + y as one op, which adds y to each block of the result while that is in the cache. */
final class FuseResidual extends Rule {
    /** The operand of {@link #CONV_2D_ADD} that is added. */
    static final int ADDEND = 3;

    static final OpDef CONV_2D_ADD = new OpDef(
            "runtime.conv_2d_add",
            "A conv_2d that adds a tensor before its activation.",
            op -> {
                TflNn.CONV_2D.semantics().infer(op);
                op.require(
                        op.resultType(0).shape().isCompatibleWith(op.shape(ADDEND)),
                        "the two sides of a sum differ in shape");
            },
            Trait.PURE);

    private final Pattern<Value> addend = any();
    private final Pattern<Operation> conv = op(TflNn.CONV_2D).with(ACTIVATION, Activation.NONE);

    FuseResidual() {
        super("fuse-residual");
        root(op(TflMath.ADD, conv, addend));
    }

    @Override
    protected Outcome rewrite(Match m) {
        Operation convolution = m.get(conv);
        Value other = m.get(addend);
        m.require(convolution.operandCount() == ADDEND, "the convolution has no bias");
        m.require(GemmKernels.takes(convolution, 0) && GemmKernels.takes(m.root(), 0), "the kernel takes only floats");
        m.require(
                other.constant() == null
                        && other.shape().isStatic()
                        && other.shape().equals(convolution.result().shape()),
                "the sum may broadcast");
        return m.replaceWith(
                m.op(CONV_2D_ADD, convolution.operand(0), convolution.operand(1), convolution.operand(2), other)
                        .attributes(convolution.attributes())
                        .set(ACTIVATION, m.get(ACTIVATION)));
    }
}
