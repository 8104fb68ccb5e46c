package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfDerived.*;
import static dev.tenon.tensorflow.ops.TfMath.*;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Scan;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.RangeMode;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfQuantized;
import java.util.List;

/** Spells out ops of TensorFlow 1, and others that few models have. */
final class RareOps {
    static final List<Rule> RULES = List.of(
            Row.expand(TfQuantized.DEQUANTIZE_RANGE, RareOps::dequantize),
            Row.expand(LIN_SPACE, RareOps::linSpace),
            Row.expand(SPARSE_MAT_MUL, RareOps::denseProduct),
            Row.expand(SPARSE_TENSOR_DENSE_MAT_MUL, RareOps::sparseProduct),
            Row.expand(UNRAVEL_INDEX, RareOps::unravel));

    private RareOps() {}

    private static Outcome dequantize(Match m) {
        Operation constant = m.operand(0).producer(TfQuantized.CONST);
        if (constant == null) return m.decline("its input must be constant");
        Tensor stored = constant.get(OpDef.VALUE);
        RangeMode.Line line = RangeMode.lineOf(
                m.root(),
                stored.dtype(),
                m.requireConstant(m.operand(1), "the range"),
                m.requireConstant(m.operand(2), "the range"));
        Term steps = new Term(m, m.constant(stored)).as(DType.F32);
        return m.replaceWith(steps.times(line.scale())
                .plus(line.offset())
                .as(m.result().dtype())
                .value());
    }

    private static Outcome linSpace(Match m) {
        Term start = Term.of(m, 0), count = Term.of(m, 2).as(DType.I32);
        Term step = Term.of(m, 1).minus(start).over(count.plus(-1).atLeast(1).as(start.dtype()));
        return m.replaceWith(start.with(Dims.iota(m, count.value()))
                .as(start.dtype())
                .times(step)
                .plus(start)
                .value());
    }

    /** That a matrix is sparse is only a hint. */
    private static Outcome denseProduct(Match m) {
        return m.replaceWith(m.op(
                        TfNn.MAT_MUL,
                        Term.of(m, 0).as(DType.F32).value(),
                        Term.of(m, 1).as(DType.F32).value())
                .set(TfNn.TRANSPOSE_A, m.get(TfNn.TRANSPOSE_A))
                .set(TfNn.TRANSPOSE_B, m.get(TfNn.TRANSPOSE_B)));
    }

    /** Each entry of the sparse matrix adds a multiple of one row of the dense one to one row of the result. */
    private static Outcome sparseProduct(Match m) {
        m.require(m.result().dtype() == DType.F32, "its input must be f32");
        int outer = m.get(ADJOINT_A) ? 1 : 0;
        Value places = Dims.cast(m, m.operand(0), DType.I32);
        Value dense = m.get(ADJOINT_B) ? m.call(TfArray.TRANSPOSE, m.operand(3), Tensor.ints(1, 0)) : m.operand(3);
        Term rows = new Term(m, Dims.gather(m, dense, Dims.gather(m, places, Dims.of(1 - outer), 1), 0));
        Term count = rows.with(Dims.element(m, m.operand(2), outer)).as(DType.I32);
        return m.replaceWith(rows.times(Term.of(m, 1).reshape(-1, 1))
                .apply(UNSORTED_SEGMENT_SUM, rows.with(Dims.gather(m, places, Dims.of(outer), 1)), count)
                .value());
    }

    private static Outcome unravel(Match m) {
        Term flat = Term.of(m, 0), dims = Term.of(m, 1);
        Term pitches = dims.with(m.op(CUMPROD, dims.value(), Dims.of(0))
                .set(Scan.EXCLUSIVE, true)
                .set(Scan.REVERSE, true)
                .value());
        if (Dims.rank(flat.value()) > 0) {
            pitches = pitches.reshape(-1, 1);
            dims = dims.reshape(-1, 1);
        }
        return m.replaceWith(
                flat.apply(FLOOR_DIV, pitches).apply(FLOOR_MOD, dims).value());
    }
}
