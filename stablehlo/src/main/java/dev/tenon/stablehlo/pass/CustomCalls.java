package dev.tenon.stablehlo.pass;

import static dev.tenon.stablehlo.attr.HloAttrs.BASE_DILATIONS;
import static dev.tenon.stablehlo.attr.HloAttrs.CALL_TARGET_NAME;
import static dev.tenon.stablehlo.attr.HloAttrs.DIMENSION;
import static dev.tenon.stablehlo.attr.HloAttrs.K;
import static dev.tenon.stablehlo.attr.HloAttrs.PADDING;
import static dev.tenon.stablehlo.attr.HloAttrs.RNG_ALGORITHM;
import static dev.tenon.stablehlo.attr.HloAttrs.WINDOW_DILATIONS;
import static dev.tenon.stablehlo.attr.HloAttrs.WINDOW_DIMENSIONS;
import static dev.tenon.stablehlo.attr.HloAttrs.WINDOW_STRIDES;
import static java.util.Objects.requireNonNull;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Input;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.support.Texts;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.Chlo;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.ops.HloWindow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The custom calls that stand for ordinary ops, which XLA resolves before it compiles. */
public final class CustomCalls {
    public static final String SHAPE_ASSERTION = "shape_assertion";
    /** How the names of the ops and calls start by which a program tests itself. */
    public static final String CHECKS = "check.";

    static final Rule RULE = Rule.of("resolve-custom-call", HloControl.CUSTOM_CALL, CustomCalls::resolve);

    private static final Attr<String> ERROR_MESSAGE =
            Attr.string("error_message").orElse("");
    private static final Attr<List<String>> COMPUTATIONS =
            Attr.symbol("called_computations").list();
    private static final Attr<long[]> SHAPE_OPERANDS =
            Attr.sizes("indices_of_shape_operands").orElse(new long[0]);
    private static final Attr<Attribute.Dict> CONFIG = Attr.plain("mhlo.backend_config", Attribute.Dict.class);
    private static final Attr<Long> REDUCTION_DIM = Attr.i64("reduction_dim");
    private static final Attr<Long> TOP_K = Attr.i64("top_k");
    private static final Attr<Boolean> AGGREGATES =
            Attr.bool("aggregate_to_topk").orElse(true);

    private CustomCalls() {}

    /** The target of a custom call, or the name of any other op. */
    public static String nameOf(Operation op) {
        return op.is(HloControl.CUSTOM_CALL) && op.attributes().find(CALL_TARGET_NAME.name()) instanceof Bytes target
                ? target.text()
                : op.name();
    }

    /** A call's operands, less those at the end that only give its results' shapes. */
    public static List<Value> argumentsOf(Operation call) {
        return call.operands().subList(0, Math.max(0, call.operandCount() - call.get(SHAPE_OPERANDS).length));
    }

    private static Outcome resolve(Match m) {
        return switch (m.get(CALL_TARGET_NAME)) {
            case SHAPE_ASSERTION -> checkShape(m);
            case "stablehlo.dynamic_top_k" ->
                m.replaceWith(m.op(Chlo.TOP_K, m.operand(0)).set(K, size(m, m.operand(1))));
            case "stablehlo.dynamic_reduce_window" -> reduceWindow(m);
            case "stablehlo.dynamic_rng_bit_generator" -> randomBits(m);
            case "ApproxTopK", "stablehlo.dynamic_approx_top_k" -> exactTopK(m);
            default -> ChloCalls.ofCustomCall(m);
        };
    }

    private static Outcome checkShape(Match m) {
        if (m.requireConstant(m.operand(0), "the condition").isAll(1)) return m.replaceWith(List.of());
        String message = m.get(ERROR_MESSAGE);
        for (int i = 1; i < m.root().operandCount(); i++) {
            Tensor size = m.operand(i).constant();
            message = message.replaceAll("\\{" + (i - 1) + "(:[^}]*)?}", size == null ? "?" : "" + size.asLong());
        }
        throw new Diagnostic(
                "invalid-shape",
                "the model does not take inputs of these shapes",
                message,
                "give shapes that meet what the model was exported for");
    }

    private static Outcome reduceWindow(Match m) {
        int count = 2 * m.root().resultCount();
        List<Value> operands = m.root().operands().subList(0, count);
        long[] window = sizes(m, m.operand(count)).longs(),
                strides = sizes(m, m.operand(count + 1)).longs();
        long[] spacing = sizes(m, m.operand(count + 2)).longs();
        Tensor padding = m.operand(count + 4).constant();
        if (padding == null) {
            // The padding follows a size that is unknown, as that of SAME with a stride does.
            m.require(
                    window.length == m.result().rank() && strides.length == window.length,
                    "its window has the wrong rank");
            Shape padded = m.result().shape();
            for (int axis = 0; axis < window.length; axis++) {
                if (window[axis] != 1 || strides[axis] != 1) padded = padded.withDim(axis, Shape.UNKNOWN);
            }
            Value amounts = m.operand(count + 4);
            Tensor gaps = Tensor.ofLongs(
                    amounts.dtype(),
                    Shape.of(spacing.length),
                    Arrays.stream(spacing).map(n -> n - 1).toArray());
            for (int i = 0; i < count / 2; i++) {
                Draft pad = m.op(
                        HloArray.DYNAMIC_PAD,
                        operands.get(i),
                        operands.get(count / 2 + i),
                        column(m, amounts, 0),
                        column(m, amounts, 1),
                        gaps);
                operands.set(
                        i, pad.type(operands.get(i).tensorType().with(padded)).value());
            }
        }
        Draft reduce = m.op(HloWindow.REDUCE_WINDOW, operands)
                .set(WINDOW_DIMENSIONS, window)
                .set(WINDOW_STRIDES, strides)
                .set(WINDOW_DILATIONS, sizes(m, m.operand(count + 3)).longs());
        if (padding != null)
            reduce.set(BASE_DILATIONS, spacing)
                    .set(PADDING, Tensor.ofLongs(DType.I64, padding.shape(), padding.longs()));
        return m.replaceWith(reduce.types(Operation.typesOf(m.root().results())).region(computation(m)));
    }

    private static Value column(Match m, Value matrix, int index) {
        long rows = matrix.shape().dim(0);
        Value column = m.op(HloArray.SLICE, matrix)
                .set(HloAttrs.START_INDICES, new long[] {0, index})
                .set(HloAttrs.LIMIT_INDICES, new long[] {rows, index + 1})
                .set(HloAttrs.STRIDES, new long[] {1, 1})
                .value();
        return m.op(HloArray.RESHAPE, column)
                .type(TensorType.of(matrix.element(), rows))
                .value();
    }

    private static Outcome randomBits(Match m) {
        TensorType bits = m.root()
                .result(1)
                .tensorType()
                .with(Shape.of(sizes(m, m.operand(1)).longs()));
        return m.replaceWith(m.op(HloControl.RNG_BIT_GENERATOR, m.operand(0))
                .set(RNG_ALGORITHM, m.get(RNG_ALGORITHM))
                .types(List.of(m.result().type(), bits)));
    }

    /** As on any device but a TPU, the approximation is the start of the sorted operands. */
    private static Outcome exactTopK(Match m) {
        int count = m.root().resultCount();
        Attributes config = Attributes.of(m.get(CONFIG).entries());
        int axis = m.operand(0).shape().axis(config.get(REDUCTION_DIM));
        List<Value> arguments = argumentsOf(m.root());
        m.require(arguments.size() >= 2 * count, "an operand is missing");
        long k = m.result().shape().dim(axis);
        if (config.get(AGGREGATES))
            k = arguments.size() > 2 * count ? size(m, arguments.get(2 * count)) : config.get(TOP_K);
        m.require(k != Shape.UNKNOWN, "the number of results must be known");
        List<Value> inputs = arguments.subList(0, count);
        List<Value> sorted = m.op(HloReduce.SORT, inputs)
                .set(DIMENSION, (long) axis)
                .types(Operation.typesOf(inputs))
                .region(computation(m))
                .values();
        List<Value> results = new ArrayList<>();
        for (Value each : sorted) {
            Shape shape = each.shape().withDim(axis, k);
            Input limits = shape.isStatic() ? Tensor.ints(shape.dims()) : m.operand(arguments.size() + results.size());
            DType index = limits instanceof Value computed ? computed.dtype() : DType.I32;
            Shape vector = Shape.of(shape.rank());
            results.add(m.op(
                            HloArray.REAL_DYNAMIC_SLICE,
                            each,
                            Tensor.splat(vector, Tensor.scalar(index, 0)),
                            limits,
                            Tensor.splat(vector, Tensor.scalar(index, 1)))
                    .type(each.tensorType().with(shape))
                    .value());
        }
        return m.replaceWith(results);
    }

    private static Tensor sizes(Match m, Value operand) {
        return m.requireConstant(operand, "the sizes that " + Texts.quote(m.get(CALL_TARGET_NAME)) + " is given");
    }

    private static long size(Match m, Value operand) {
        return sizes(m, operand).asLong();
    }

    /** The function that a call names, as a region. */
    private static Block computation(Match m) {
        Operation module = m.root();
        while (!module.is(Builtin.MODULE)) module = requireNonNull(module.parent());
        List<String> names = m.get(COMPUTATIONS);
        Operation function = names.size() == 1 ? new IrModule(module).symbols().get(names.getFirst()) : null;
        if (function == null) throw new InvalidOpException("it must name one function of the module");
        Block body = function.body(0);
        return m.block(Operation.typesOf(body.arguments()), HloControl.RETURN, given -> m.inline(body, given));
    }
}
