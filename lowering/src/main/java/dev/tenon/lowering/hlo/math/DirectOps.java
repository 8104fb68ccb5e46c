package dev.tenon.lowering.hlo.math;

import static dev.tenon.lowering.hlo.Emit.axes;
import static dev.tenon.lowering.hlo.Emit.shapeOf;
import static dev.tenon.tensorflow.ops.TfMath.ABS;
import static dev.tenon.tensorflow.ops.TfMath.ADD;
import static dev.tenon.tensorflow.ops.TfMath.ADD_V2;
import static dev.tenon.tensorflow.ops.TfMath.ATAN2;
import static dev.tenon.tensorflow.ops.TfMath.BITWISE_AND;
import static dev.tenon.tensorflow.ops.TfMath.BITWISE_OR;
import static dev.tenon.tensorflow.ops.TfMath.BITWISE_XOR;
import static dev.tenon.tensorflow.ops.TfMath.CAST;
import static dev.tenon.tensorflow.ops.TfMath.CEIL;
import static dev.tenon.tensorflow.ops.TfMath.COMPLEX;
import static dev.tenon.tensorflow.ops.TfMath.COMPLEX_ABS;
import static dev.tenon.tensorflow.ops.TfMath.COS;
import static dev.tenon.tensorflow.ops.TfMath.DIV;
import static dev.tenon.tensorflow.ops.TfMath.EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.EXP;
import static dev.tenon.tensorflow.ops.TfMath.EXPM1;
import static dev.tenon.tensorflow.ops.TfMath.FLOOR;
import static dev.tenon.tensorflow.ops.TfMath.GREATER;
import static dev.tenon.tensorflow.ops.TfMath.GREATER_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.IMAG;
import static dev.tenon.tensorflow.ops.TfMath.INVERT;
import static dev.tenon.tensorflow.ops.TfMath.IS_FINITE;
import static dev.tenon.tensorflow.ops.TfMath.LEFT_SHIFT;
import static dev.tenon.tensorflow.ops.TfMath.LESS;
import static dev.tenon.tensorflow.ops.TfMath.LESS_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.LOG;
import static dev.tenon.tensorflow.ops.TfMath.LOG1P;
import static dev.tenon.tensorflow.ops.TfMath.LOGICAL_AND;
import static dev.tenon.tensorflow.ops.TfMath.LOGICAL_NOT;
import static dev.tenon.tensorflow.ops.TfMath.LOGICAL_OR;
import static dev.tenon.tensorflow.ops.TfMath.MAXIMUM;
import static dev.tenon.tensorflow.ops.TfMath.MINIMUM;
import static dev.tenon.tensorflow.ops.TfMath.MOD;
import static dev.tenon.tensorflow.ops.TfMath.MUL;
import static dev.tenon.tensorflow.ops.TfMath.NEG;
import static dev.tenon.tensorflow.ops.TfMath.NOT_EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.POW;
import static dev.tenon.tensorflow.ops.TfMath.REAL;
import static dev.tenon.tensorflow.ops.TfMath.REAL_DIV;
import static dev.tenon.tensorflow.ops.TfMath.RIGHT_SHIFT;
import static dev.tenon.tensorflow.ops.TfMath.RINT;
import static dev.tenon.tensorflow.ops.TfMath.ROUND;
import static dev.tenon.tensorflow.ops.TfMath.RSQRT;
import static dev.tenon.tensorflow.ops.TfMath.SELECT;
import static dev.tenon.tensorflow.ops.TfMath.SELECT_V2;
import static dev.tenon.tensorflow.ops.TfMath.SIGMOID;
import static dev.tenon.tensorflow.ops.TfMath.SIGN;
import static dev.tenon.tensorflow.ops.TfMath.SIN;
import static dev.tenon.tensorflow.ops.TfMath.SQRT;
import static dev.tenon.tensorflow.ops.TfMath.SUB;
import static dev.tenon.tensorflow.ops.TfMath.TANH;
import static dev.tenon.tensorflow.ops.TfMath.TRUNCATE_MOD;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Cast;
import dev.tenon.lowering.emit.Row;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.lowering.math.Term;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum.Direction;
import dev.tenon.stablehlo.math.Bits;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfDerived;
import java.util.List;

/** Lowers the element-wise ops that StableHLO has too, with their broadcasts spelled out. */
final class DirectOps {
    static final List<Rule> RULES = List.of(
            row(HloMath.ADD, ADD, ADD_V2),
            row(HloMath.SUBTRACT, SUB),
            row(HloMath.MULTIPLY, MUL),
            row(HloMath.DIVIDE, DIV, REAL_DIV),
            row(HloMath.REMAINDER, MOD, TRUNCATE_MOD),
            row(HloMath.POWER, POW),
            row(HloMath.MAXIMUM, MAXIMUM),
            row(HloMath.MINIMUM, MINIMUM),
            row(HloMath.ATAN2, ATAN2),
            row(HloMath.AND, LOGICAL_AND, BITWISE_AND),
            row(HloMath.OR, LOGICAL_OR, BITWISE_OR),
            row(HloMath.XOR, BITWISE_XOR),
            row(HloMath.NOT, LOGICAL_NOT, INVERT),
            row(HloMath.SELECT, SELECT_V2),
            row(HloMath.ABS, ABS, COMPLEX_ABS),
            row(HloMath.NEGATE, NEG),
            row(HloMath.SIGN, SIGN),
            row(HloMath.FLOOR, FLOOR),
            row(HloMath.CEIL, CEIL),
            row(HloMath.ROUND_NEAREST_EVEN, ROUND, RINT),
            row(HloMath.SQRT, SQRT),
            row(HloMath.RSQRT, RSQRT),
            row(HloMath.EXPONENTIAL, EXP),
            row(HloMath.EXPONENTIAL_MINUS_ONE, EXPM1),
            row(HloMath.LOG, LOG),
            row(HloMath.LOG_PLUS_ONE, LOG1P),
            row(HloMath.SINE, SIN),
            row(HloMath.COSINE, COS),
            row(HloMath.TANH, TANH),
            row(HloMath.LOGISTIC, SIGMOID),
            row(HloMath.IS_FINITE, IS_FINITE),
            row(HloMath.COMPLEX, COMPLEX),
            row(HloMath.REAL, REAL),
            row(HloMath.IMAG, IMAG),
            comparison(EQUAL, Direction.EQ),
            comparison(NOT_EQUAL, Direction.NE),
            comparison(LESS, Direction.LT),
            comparison(LESS_EQUAL, Direction.LE),
            comparison(GREATER, Direction.GT),
            comparison(GREATER_EQUAL, Direction.GE),
            Rule.of(
                    "hlo-population-count",
                    TfDerived.POPULATION_COUNT,
                    m -> m.replaceWith(m.op(HloMath.CONVERT, m.call(HloMath.POPCNT, m.operand(0)))
                            .element(DType.U8))),
            Rule.of("hlo-select-rows", SELECT, DirectOps::selectRows),
            Rule.of("hlo-shift", List.of(LEFT_SHIFT, RIGHT_SHIFT), DirectOps::shift),
            Rule.of("hlo-cast", CAST, DirectOps::cast));

    private DirectOps() {}

    private static Rule row(OpDef target, OpDef... sources) {
        return Rule.of(
                Row.nameFor("hlo", sources[0]),
                List.of(sources),
                m -> m.replaceWith(broadcasting(m, target, m.root().operands())));
    }

    private static Rule comparison(OpDef source, Direction direction) {
        return Rule.of(
                Row.nameFor("hlo", source),
                source,
                m -> m.replaceWith(
                        broadcasting(m, HloMath.COMPARE, m.root().operands()).set(HloAttrs.DIRECTION, direction)));
    }

    /** An op on operands that are given the shape of the root's result. */
    private static Draft broadcasting(Match m, OpDef target, List<Value> operands) {
        Shape shape = shapeOf(m.result());
        return m.op(
                target,
                operands.stream().map(x -> new Emit(m).broadcast(x, shape)).toList());
    }

    private static Outcome selectRows(Match m) {
        Value rows = new Emit(m)
                .spread(
                        m.operand(0),
                        shapeOf(m.result()),
                        axes(0, shapeOf(m.operand(0)).rank()));
        return m.replaceWith(m.op(HloMath.SELECT, rows, m.operand(1), m.operand(2)));
    }

    /** TensorFlow clamps the count, where StableHLO shifts all bits out. */
    private static Outcome shift(Match m) {
        DType type = m.result().dtype();
        OpDef right = type.isSigned() ? HloMath.SHIFT_RIGHT_ARITHMETIC : HloMath.SHIFT_RIGHT_LOGICAL;
        Value count = Term.of(m, 1).atLeast(0).atMost(Bits.width(type) - 1).value();
        return m.replaceWith(
                broadcasting(m, m.root().is(LEFT_SHIFT) ? HloMath.SHIFT_LEFT : right, List.of(m.operand(0), count)));
    }

    /** A float wraps into a narrow integer in TensorFlow, and would saturate in XLA. */
    private static Outcome cast(Match m) {
        Value x = m.operand(0);
        if (x.element().equals(m.result().element())) return m.replaceWith(x);
        if (!(x.element() instanceof DType from && m.result().element() instanceof DType to)) return m.decline("");
        m.require(!Cast.truncates(Inference.of(m.root())), "it truncates, and stablehlo.convert rounds");
        if (from.isComplex() && !to.isComplex()) x = m.call(HloMath.REAL, x);
        if (from.isFloat() && to.isInteger() && to.bytes() < Integer.BYTES) x = new Emit(m).convert(x, DType.I32);
        return m.replaceWith(new Emit(m).convert(x, to));
    }
}
