package dev.tenon.keras.operation;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.layer.Graph;
import dev.tenon.keras.layer.Nest;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;

/** Arithmetic, comparisons, logic and casts. */
final class Elementwise {
    static final List<Row> ROWS = List.of(
            Row.of("Add math.add __operators__.add", Elementwise::add),
            binary("Subtract math.subtract", TfMath.SUB),
            binary("Multiply math.multiply", TfMath.MUL),
            Row.of("math.scalar_mul", op -> apply(op, TfMath.MUL, op.promoted(List.of(op.first(), op.get("x"))))),
            fractional("Divide TrueDivide math.truediv math.divide", TfMath.REAL_DIV),
            fractional("DivideNoNan math.divide_no_nan", TfMath.DIV_NO_NAN),
            binary("realdiv", TfMath.REAL_DIV),
            binary("math.multiply_no_nan", TfMath.MUL_NO_NAN),
            binary("FloorDivide math.floordiv floor_div", TfMath.FLOOR_DIV),
            ofTensors("Mod math.floormod", TfMath.FLOOR_MOD),
            binary("Power math.pow", TfMath.POW),
            binary("Maximum math.maximum", TfMath.MAXIMUM),
            binary("Minimum math.minimum", TfMath.MINIMUM),
            binary("math.squared_difference", TfMath.SQUARED_DIFFERENCE),
            fractional("Arctan2 math.atan2", TfMath.ATAN2),
            Row.of(
                    "math.add_n",
                    op -> apply(op, TfMath.ADD_N, op.promoted(op.first().items()))),
            ofTensors("Equal math.equal", TfMath.EQUAL),
            ofTensors("NotEqual math.not_equal", TfMath.NOT_EQUAL),
            ofTensors("Less math.less", TfMath.LESS),
            ofTensors("LessEqual math.less_equal", TfMath.LESS_EQUAL),
            ofTensors("Greater math.greater", TfMath.GREATER),
            ofTensors("GreaterEqual math.greater_equal", TfMath.GREATER_EQUAL),
            logical("LogicalAnd math.logical_and", TfMath.LOGICAL_AND),
            logical("LogicalOr math.logical_or", TfMath.LOGICAL_OR),
            logical("LogicalXor math.logical_xor", TfMath.NOT_EQUAL),
            Row.of(
                    "LogicalNot math.logical_not",
                    op -> op.graph().call(TfMath.LOGICAL_NOT, op.first().tensor(DType.BOOL))),
            unary("Absolute math.abs", TfMath.ABS),
            unary("Negative math.negative", TfMath.NEG),
            unary("Sign math.sign", TfMath.SIGN),
            unary("Square math.square", TfMath.SQUARE),
            unary("Reciprocal math.reciprocal", TfMath.RECIPROCAL),
            real("Floor math.floor", TfMath.FLOOR),
            real("Ceil math.ceil", TfMath.CEIL),
            Row.of("Round math.round math.rint", Elementwise::round),
            real("Sqrt math.sqrt", TfMath.SQRT),
            real("Rsqrt math.rsqrt", TfMath.RSQRT),
            real("Exp math.exp", TfMath.EXP),
            real("Expm1 math.expm1", TfMath.EXPM1),
            real("Log math.log", TfMath.LOG),
            real("Log1p math.log1p", TfMath.LOG1P),
            logarithm("Log2", 2),
            logarithm("Log10", 10),
            real("Sin math.sin", TfMath.SIN),
            real("Cos math.cos", TfMath.COS),
            real("Tan math.tan", TfMath.TAN),
            real("Arcsin math.asin", TfMath.ASIN),
            real("Arccos math.acos", TfMath.ACOS),
            real("Arctan math.atan", TfMath.ATAN),
            real("Sinh math.sinh", TfMath.SINH),
            real("Cosh math.cosh", TfMath.COSH),
            real("Tanh math.tanh", TfMath.TANH),
            real("Arcsinh math.asinh", TfMath.ASINH),
            real("Arccosh math.acosh", TfMath.ACOSH),
            real("Arctanh math.atanh", TfMath.ATANH),
            real("Erf math.erf", TfMath.ERF),
            real("Isnan math.is_nan", TfMath.IS_NAN),
            real("Isinf math.is_inf", TfMath.IS_INF),
            real("Isfinite math.is_finite", TfMath.IS_FINITE),
            Row.of("Clip clip_by_value", Elementwise::clip),
            Row.of("Where where", op -> where(op, TfMath.SELECT_V2)),
            Row.of("compat.v1.where", op -> where(op, TfMath.SELECT)),
            new Row("Cast ConvertToTensor cast convert_to_tensor", Elementwise::cast),
            Row.of("Copy StopGradient identity stop_gradient", Invocation::x),
            binary("BitwiseAnd bitwise.bitwise_and", TfMath.BITWISE_AND),
            binary("BitwiseOr bitwise.bitwise_or", TfMath.BITWISE_OR),
            binary("BitwiseXor bitwise.bitwise_xor", TfMath.BITWISE_XOR));

    private Elementwise() {}

    static Row unary(String names, OpDef def) {
        return Row.of(names, op -> op.graph().call(def, op.x()));
    }

    private static Row real(String names, OpDef def) {
        return Row.of(names, op -> op.graph().call(def, op.floats()));
    }

    private static Row logarithm(String names, double base) {
        return Row.of(names, op -> op.graph().div(op.graph().call(TfMath.LOG, op.floats()), Math.log(base)));
    }

    private static Row binary(String names, OpDef def) {
        return Row.of(names, op -> apply(op, def, op.promoted(pair(op))));
    }

    private static Row logical(String names, OpDef def) {
        return Row.of(names, op -> apply(op, def, DType.BOOL));
    }

    /** Here Keras makes a tensor of a Python number first, so its width counts. */
    private static Row ofTensors(String names, OpDef def) {
        return Row.of(names, op -> {
            List<Argument> pair = pair(op);
            DType dtype = op.isKerasOp()
                    ? Promotion.join(pair.get(0).dtype(), pair.get(1).dtype())
                    : op.commonType(pair);
            return apply(op, def, dtype);
        });
    }

    /** Integers become floats: in TensorFlow, wide enough ones to hold them. */
    private static Row fractional(String names, OpDef def) {
        return Row.of(names, op -> {
            DType dtype = op.commonType(pair(op));
            DType widened = op.isKerasOp() || dtype.bytes() < 4 ? DType.F32 : DType.F64;
            return apply(op, def, dtype.isFloat() ? dtype : widened);
        });
    }

    /** The second operand of atan2 is called x. */
    private static List<Argument> pair(Invocation op) {
        return List.of(op.get(0, "x1"), op.get(1, "y", "x2", "x"));
    }

    private static Value apply(Invocation op, OpDef def, DType dtype) {
        return apply(op, def, pair(op).stream().map(x -> x.tensor(dtype)).toList());
    }

    private static Value apply(Invocation op, OpDef def, List<Value> operands) {
        return op.graph().op(def, operands).value();
    }

    private static Value add(Invocation op) {
        List<Value> pair = op.promoted(pair(op));
        if (op.isKerasOp()
                && op.call().version().isAtLeast(3, 7)
                && isMisplacedBias(pair.get(0).shape(), pair.get(1).shape()))
            throw Refusal.unsupported(
                    "Keras's backends disagree on the sum of " + pair.get(0).shape() + " and "
                            + pair.get(1).shape(),
                    "broadcast the second term to the shape of the first, and save the model again");
        return apply(op, TfMath.ADD_V2, pair);
    }

    /** On TensorFlow, Keras from 3.7 takes an addend with one long axis for a bias, and finds its axis by length. */
    private static boolean isMisplacedBias(Shape x, Shape addend) {
        if (x.rank() < 2 || !addend.isStatic() || addend.size() < 2) return false;
        long length = addend.size();
        if (x.dim(-1) != length && x.dim(1) != length) return false;
        int fromEnd = x.dim(-1) == length ? 1 : x.rank() - 1;
        boolean isVector = Arrays.stream(addend.dims()).anyMatch(size -> size == length);
        return isVector && (fromEnd > addend.rank() || addend.dim(-fromEnd) != length);
    }

    private static Value round(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        long decimals = op.get("decimals").integer(0);
        if (decimals >= 0 && !x.dtype().isFloat()) return x;
        if (decimals == 0) return g.call(TfMath.ROUND, x);
        double factor = Math.pow(10, (double) decimals);
        return g.cast(g.div(g.call(TfMath.ROUND, g.mul(op.floats(), factor)), factor), x.dtype());
    }

    private static Value clip(Invocation op) {
        Graph g = op.graph();
        Value x = op.x();
        Value capped =
                g.call(TfMath.MINIMUM, x, op.get("x_max", "clip_value_max").tensor(x.dtype()));
        return g.call(TfMath.MAXIMUM, capped, op.get("x_min", "clip_value_min").tensor(x.dtype()));
    }

    private static Value where(Invocation op, OpDef select) {
        Value condition = op.get(0, "condition").tensor(DType.BOOL);
        Argument ifTrue = op.get(1, "x1", "x");
        if (ifTrue.isNone() && op.isKerasOp()) throw Refusal.unsupported("Tenon needs its x1 and x2");
        if (ifTrue.isNone()) return op.graph().call(TfArray.WHERE, condition);
        List<Value> choices = op.promoted(List.of(ifTrue, op.get(2, "x2", "y")));
        return op.graph().call(select, condition, choices.get(0), choices.get(1));
    }

    /** A cast that changes nothing returns the very tensor, which still has its mask. */
    private static Nest cast(Invocation op) {
        op.requireOff("sparse", "ragged");
        op.ignore("dtype_hint");
        Argument x = op.first();
        DType dtype = op.get("dtype").type(x.dtype());
        return x.nest() instanceof Nest.Masked same && dtype == x.dtype() ? same : new Nest.Masked(x.tensor(dtype));
    }
}
