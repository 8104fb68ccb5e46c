package dev.tenon.stablehlo.pass;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import java.util.ArrayList;
import java.util.List;

/** Replaces an op that takes sizes as operands by its twin that has them as attributes, once they are known. */
final class StaticForms {
    static final Rule RULE = Rule.of(
            "make-sizes-static",
            List.of(
                    HloArray.DYNAMIC_BROADCAST_IN_DIM,
                    HloArray.DYNAMIC_GATHER,
                    HloArray.DYNAMIC_IOTA,
                    HloArray.DYNAMIC_PAD,
                    HloArray.DYNAMIC_RESHAPE,
                    HloArray.REAL_DYNAMIC_SLICE,
                    HloLinear.DYNAMIC_CONV),
            StaticForms::rewrite);

    private StaticForms() {}

    private static Outcome rewrite(Match m) {
        return m.replaceWith(twin(m).type(m.result().type()));
    }

    private static Draft twin(Match m) {
        Operation op = m.root();
        if (op.is(HloArray.REAL_DYNAMIC_SLICE)) return slice(m);
        if (op.is(HloArray.DYNAMIC_PAD)) {
            return m.op(HloArray.PAD, m.operand(0), m.operand(1))
                    .set(HloAttrs.EDGE_PADDING_LOW, sizes(m, 2))
                    .set(HloAttrs.EDGE_PADDING_HIGH, sizes(m, 3))
                    .set(HloAttrs.INTERIOR_PADDING, sizes(m, 4));
        }
        if (op.is(HloArray.DYNAMIC_GATHER)) {
            return m.op(HloArray.GATHER, m.operand(0), m.operand(1))
                    .attributes(op.attributes())
                    .set(HloAttrs.SLICE_SIZES, sizes(m, 2));
        }
        if (op.is(HloLinear.DYNAMIC_CONV)) {
            long[] padding = sizes(m, 2);
            return m.op(HloLinear.CONVOLUTION, m.operand(0), m.operand(1))
                    .attributes(op.attributes())
                    .set(HloAttrs.PADDING, Tensor.ofLongs(DType.I64, Shape.of(padding.length / 2, 2), padding));
        }
        m.require(m.result().shape().isStatic(), "its shape is not known");
        if (op.is(HloArray.DYNAMIC_IOTA)) return m.op(HloArray.IOTA).attributes(op.attributes());
        m.require(m.operand(0).shape().isStatic(), "its operand's shape is not known");
        if (op.is(HloArray.DYNAMIC_RESHAPE)) return m.op(HloArray.RESHAPE, m.operand(0));
        return m.op(HloArray.BROADCAST_IN_DIM, m.operand(0))
                .set(HloAttrs.BROADCAST_DIMENSIONS, m.get(HloAttrs.BROADCAST_DIMENSIONS));
    }

    private static Draft slice(Match m) {
        Value start = m.operand(1);
        Operation sum = m.operand(2).producer(HloMath.ADD);
        if (start.constant() != null || sum == null || !sum.operands().contains(start)) {
            return m.op(HloArray.SLICE, m.operand(0))
                    .set(HloAttrs.START_INDICES, sizes(m, 1))
                    .set(HloAttrs.LIMIT_INDICES, sizes(m, 2))
                    .set(HloAttrs.STRIDES, sizes(m, 3));
        }
        // Only the start is computed: this is how JAX writes a dynamic_slice of symbolic sizes.
        long[] sizes = m.requireConstant(sum.operand(sum.operand(0) == start ? 1 : 0), "its sizes")
                .longs();
        m.require(m.requireConstant(m.operand(3), "its strides").isAll(1), "it has strides");
        List<Value> operands = new ArrayList<>(List.of(m.operand(0)));
        for (int axis = 0; axis < sizes.length; axis++) {
            Value one = m.op(HloArray.SLICE, start)
                    .set(HloAttrs.START_INDICES, new long[] {axis})
                    .set(HloAttrs.LIMIT_INDICES, new long[] {axis + 1})
                    .set(HloAttrs.STRIDES, new long[] {1})
                    .value();
            operands.add(m.op(HloArray.RESHAPE, one)
                    .type(TensorType.of(start.element()))
                    .value());
        }
        return m.op(HloArray.DYNAMIC_SLICE, operands).set(HloAttrs.SLICE_SIZES, sizes);
    }

    private static long[] sizes(Match m, int operand) {
        return m.requireConstant(m.operand(operand), "its sizes").longs();
    }
}
