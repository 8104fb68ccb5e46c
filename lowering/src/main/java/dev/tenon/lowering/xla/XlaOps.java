package dev.tenon.lowering.xla;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.rewrite.Legalize;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.GatherAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.attr.ScatterAxes;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.ops.HloWindow;
import dev.tenon.tensorflow.io.DimensionNumbers;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfXla;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the ops of {@code tf2xla.python.xla} into the StableHLO ops that they are. */
public final class XlaOps {
    private static final Map<OpDef, OpDef> COMBINERS = Map.of(
            TfMath.ADD, HloMath.ADD,
            TfMath.ADD_V2, HloMath.ADD,
            TfMath.SUB, HloMath.SUBTRACT,
            TfMath.MUL, HloMath.MULTIPLY,
            TfMath.MAXIMUM, HloMath.MAXIMUM,
            TfMath.MINIMUM, HloMath.MINIMUM,
            TfMath.LOGICAL_AND, HloMath.AND,
            TfMath.LOGICAL_OR, HloMath.OR);

    private static final List<Rule> RULES = List.of(
            Rule.of("xla-dynamic-slice", TfXla.DYNAMIC_SLICE, XlaOps::dynamicSlice),
            Rule.of("xla-gather", TfXla.GATHER, XlaOps::gather),
            Rule.of(
                    "xla-pad",
                    TfXla.PAD,
                    m -> m.replaceWith(m.op(HloArray.DYNAMIC_PAD, m.root().operands()))),
            Rule.of("xla-scatter", TfXla.SCATTER, XlaOps::scatter),
            Rule.of("xla-conv", List.of(TfXla.CONV, TfXla.CONV_V2), XlaOps::convolution),
            Rule.of("xla-dot", List.of(TfXla.DOT, TfXla.DOT_V2), XlaOps::dot),
            Rule.of("xla-reduce-window", TfXla.REDUCE_WINDOW, XlaOps::reduceWindow),
            Rule.of("xla-reduce", List.of(TfXla.REDUCE, TfXla.VARIADIC_REDUCE), XlaOps::reduce),
            Rule.of("xla-sort", TfXla.VARIADIC_SORT, XlaOps::sort),
            Rule.of("xla-random-bits", TfXla.RNG_BIT_GENERATOR, XlaOps::randomBits));

    private XlaOps() {}

    /** For a module whose calls are inlined. An op that has no StableHLO form is an error. */
    public static Pass toHlo() {
        return new Legalize(new Rewrite("tf-xla-ops-to-stablehlo", Tf.CONST, RULES), new Legalize.Target() {
            @Override
            public @Nullable String refusal(Operation op) {
                return TfXla.SINGLE_OPS.contains(op.def()) ? "it has no StableHLO form" : null;
            }

            @Override
            public String fix(Operation op, String why) {
                return "export the model with jax2tf's native serialization, or with ordinary TensorFlow ops";
            }

            @Override
            public String complaint() {
                return "are ops of XLA that cannot be converted";
            }
        });
    }

    private static Outcome dynamicSlice(Match m) {
        Emit emit = new Emit(m);
        Shape block = Shape.of(m.requireConstant(m.operand(2), "the sizes").longs());
        return m.replaceWith(emit.dynamicSlice(m.operand(0), emit.scalars(m.operand(1)), block));
    }

    private static Outcome gather(Match m) {
        DimensionNumbers n = new DimensionNumbers(m.get(TfXla.DIMENSION_NUMBERS));
        return m.replaceWith(m.op(HloArray.DYNAMIC_GATHER, m.root().operands())
                .set(
                        HloAttrs.GATHER_AXES,
                        new GatherAxes(n.axes(1), n.axes(2), n.axes(5), n.axes(6), n.axes(3), n.axis(4))));
    }

    private static Outcome scatter(Match m) {
        DimensionNumbers n = new DimensionNumbers(m.get(TfXla.DIMENSION_NUMBERS));
        return m.replaceWith(m.op(HloArray.SCATTER, m.root().operands())
                .set(
                        HloAttrs.SCATTER_AXES,
                        new ScatterAxes(n.axes(1), n.axes(2), n.axes(5), n.axes(6), n.axes(3), n.axis(4)))
                .type(m.result().type())
                .region(region(m, TfXla.UPDATE_COMPUTATION)));
    }

    /** The numbers are the fields of XLA's {@code ConvolutionDimensionNumbers}. */
    private static Outcome convolution(Match m) {
        DimensionNumbers n = new DimensionNumbers(m.get(TfXla.DIMENSION_NUMBERS));
        ConvAxes layouts = new ConvAxes(
                new ConvAxes.Layout(n.axis(7), n.axis(8), n.axes(11)),
                new ConvAxes.Layout(n.axis(4), n.axis(3), n.axes(6)),
                new ConvAxes.Layout(n.axis(9), n.axis(10), n.axes(12)));
        return m.replaceWith(m.op(HloLinear.CONVOLUTION, m.operand(0), m.operand(1))
                .set(HloAttrs.CONV_AXES, layouts)
                .set(HloAttrs.WINDOW_STRIDES, sizes(m, 2).longs())
                .set(HloAttrs.PADDING, sizes(m, 3))
                .set(HloAttrs.LHS_DILATION, sizes(m, 4).longs())
                .set(HloAttrs.RHS_DILATION, sizes(m, 5).longs())
                .set(HloAttrs.FEATURE_GROUP_COUNT, sizes(m, 6).asLong())
                .set(HloAttrs.BATCH_GROUP_COUNT, m.get(HloAttrs.BATCH_GROUP_COUNT.orElse(1L)))
                .element(m.result().element()));
    }

    /** The numbers are the fields of XLA's {@code DotDimensionNumbers}. */
    private static Outcome dot(Match m) {
        DimensionNumbers n = new DimensionNumbers(m.get(TfXla.DIMENSION_NUMBERS));
        return m.replaceWith(m.op(HloLinear.DOT_GENERAL, m.operand(0), m.operand(1))
                .set(HloAttrs.DOT_AXES, new DotAxes(n.axes(3), n.axes(4), n.axes(1), n.axes(2)))
                .element(m.result().element()));
    }

    private static Outcome reduceWindow(Match m) {
        return m.replaceWith(m.op(HloWindow.REDUCE_WINDOW, m.operand(0), m.operand(1))
                .set(HloAttrs.WINDOW_DIMENSIONS, sizes(m, 2).longs())
                .set(HloAttrs.WINDOW_STRIDES, sizes(m, 3).longs())
                .set(HloAttrs.BASE_DILATIONS, sizes(m, 4).longs())
                .set(HloAttrs.WINDOW_DILATIONS, sizes(m, 5).longs())
                .set(HloAttrs.PADDING, sizes(m, 6))
                .type(m.result().type())
                .region(region(m, TfXla.COMPUTATION)));
    }

    private static Tensor sizes(Match m, int operand) {
        Tensor given = m.requireConstant(m.operand(operand), "the sizes of its window");
        return Tensor.ofLongs(DType.I64, given.shape(), given.longs());
    }

    private static Outcome reduce(Match m) {
        return m.replaceWith(m.op(HloReduce.REDUCE, m.root().operands())
                .set(HloAttrs.DIMENSIONS, m.get(TfXla.REDUCED_AXES))
                .types(Operation.typesOf(m.root().results()))
                .region(region(m, TfXla.REDUCER)));
    }

    private static Outcome sort(Match m) {
        List<Value> operands = m.root().operands();
        long axis = m.requireConstant(operands.removeLast(), "the axis").asLong();
        return m.replaceWith(m.op(HloReduce.SORT, operands)
                .set(HloAttrs.DIMENSION, axis)
                .set(HloAttrs.IS_STABLE, true)
                .types(Operation.typesOf(operands))
                .region(region(m, TfXla.COMPARATOR)));
    }

    /** TensorFlow numbers Philox 1 and ThreeFry 2. */
    private static Outcome randomBits(Match m) {
        long algorithm = m.requireConstant(m.operand(0), "the algorithm").asLong();
        Shape shape = Shape.of(m.requireConstant(m.operand(2), "the shape").longs());
        return m.replaceWith(m.op(HloControl.RNG_BIT_GENERATOR, m.operand(1))
                .set(
                        HloAttrs.RNG_ALGORITHM,
                        algorithm == 1
                                ? HloEnum.RngAlgorithm.PHILOX
                                : algorithm == 2 ? HloEnum.RngAlgorithm.THREE_FRY : HloEnum.RngAlgorithm.DEFAULT)
                .types(List.of(
                        m.operand(1).type(), m.root().result(1).tensorType().with(shape))));
    }

    /** A function that is one well-known op becomes that op of StableHLO, so that it is recognised. Others stay tf ops. */
    private static Block region(Match m, Attr<String> name) {
        Block function = computation(m, name).body();
        Value result = function.terminator().operand(0);
        Operation last = result.producer();
        OpDef combiner = last == null ? null : COMBINERS.get(last.def());
        List<Type> scalars = function.arguments().stream()
                .<Type>map(argument -> TensorType.of(argument.element()))
                .toList();
        if (last == null
                || combiner == null
                || function.terminator().operandCount() != 1
                || !function.arguments().containsAll(last.operands()))
            return m.block(scalars, HloControl.RETURN, arguments -> m.inline(function, arguments));
        return m.block(
                scalars,
                HloControl.RETURN,
                arguments -> m.op(
                                combiner,
                                arguments.get(last.operand(0).index()),
                                arguments.get(last.operand(1).index()))
                        .values());
    }

    private static Func computation(Match m, Attr<String> name) {
        Operation top = m.root();
        for (Operation parent = top; parent != null; parent = parent.parent()) top = parent;
        Operation function = new IrModule(top).symbols().get(m.get(name));
        if (function == null) throw new InvalidOpException("its function is missing");
        return new Func(function);
    }
}
