package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Layers that make one tensor of several. */
final class MergingLayers {
    static final List<Layer> LAYERS = List.of(
            elementWise("Add", (call, inputs) -> fold(call, TfMath.ADD_V2, inputs)),
            elementWise("Subtract", (call, inputs) -> fold(call, TfMath.SUB, inputs)),
            elementWise("Average", MergingLayers::average),
            elementWise("Multiply", MergingLayers::multiply),
            elementWise("Maximum", (call, inputs) -> extremum(call, TfMath.MAXIMUM, inputs)),
            elementWise("Minimum", (call, inputs) -> extremum(call, TfMath.MINIMUM, inputs)),
            Layer.of("Concatenate", MergingLayers::concatenate),
            Layer.droppingMask("Dot", MergingLayers::dot));

    private MergingLayers() {}

    /** From Keras 3.4, a step counts if any input has it. Before, all had to. */
    private static boolean unitesMasks(Call call) {
        return call.version().isAtLeast(3, 4);
    }

    private static List<Nest.Masked> inputs(Call call) {
        List<Nest.Masked> inputs = call.inputs();
        if (inputs.isEmpty()) throw Refusal.invalid("it has no inputs");
        return inputs;
    }

    private static Layer elementWise(String kind, BiFunction<Call, List<Nest.Masked>, Value> merge) {
        return Layer.of(kind, call -> {
            List<Nest.Masked> inputs = inputs(call);
            int rank = inputs.stream().mapToInt(x -> x.value().rank()).max().orElseThrow();
            Value y = merge.apply(
                    call, inputs.stream().map(x -> raise(call.graph(), x, rank)).toList());
            return new Nest.Masked(y, mergeMasks(call, inputs));
        });
    }

    /** Missing axes go after the batch, not before it. */
    private static Nest.Masked raise(Graph g, Nest.Masked x, int rank) {
        return x.value().rank() == rank
                ? x
                : raise(
                        g,
                        new Nest.Masked(
                                g.expand(x.value(), Math.min(1, x.value().rank()))),
                        rank);
    }

    private static @Nullable Value mergeMasks(Call call, List<Nest.Masked> inputs) {
        Value merged = null;
        for (Nest.Masked input : inputs) {
            Value mask = input.mask();
            if (mask == null && unitesMasks(call)) return null;
            if (mask == null || mask == merged) continue;
            OpDef combine = unitesMasks(call) ? TfMath.LOGICAL_OR : TfMath.LOGICAL_AND;
            merged = merged == null ? mask : call.graph().call(combine, merged, mask);
        }
        return merged;
    }

    private static Value fold(Call call, OpDef op, List<Nest.Masked> inputs) {
        return promoted(call, inputs).stream()
                .reduce((x, y) -> call.graph().call(op, x, y))
                .orElseThrow();
    }

    /** Keras 3 takes inputs of different types, and computes in the float or the widest integer among them. */
    private static List<Value> promoted(Call call, List<Nest.Masked> inputs) {
        DType widest = inputs.stream()
                .map(x -> x.value().dtype())
                .max(Comparator.comparing(DType::isFloat)
                        .thenComparing(DType::isInteger)
                        .thenComparingInt(DType::bytes))
                .orElseThrow();
        for (Nest.Masked x : inputs) {
            DType dtype = x.value().dtype();
            if (dtype.isInteger()
                    && widest.isInteger()
                    && dtype != widest
                    && (widest.isUnsigned() || dtype.bytes() == widest.bytes()))
                throw Refusal.unsupported("it merges " + dtype + " with " + widest);
        }
        return inputs.stream().map(x -> call.graph().cast(x.value(), widest)).toList();
    }

    private static Value average(Call call, List<Nest.Masked> inputs) {
        Value sum = fold(call, TfMath.ADD_V2, inputs);
        if (!sum.dtype().isFloat()) throw Refusal.unsupported("it averages integers");
        return call.graph().mul(sum, 1.0 / inputs.size());
    }

    /** Where masks are united, a masked factor counts as 1, and a product of nothing else as 0. */
    private static Value multiply(Call call, List<Nest.Masked> inputs) {
        if (!unitesMasks(call)) return fold(call, TfMath.MUL, inputs);
        Graph g = call.graph();
        List<Nest.Masked> factors = inputs.stream()
                .map(x -> new Nest.Masked(fill(g, x, Graph.scalar(1, x.value()))))
                .toList();
        Value product = fold(call, TfMath.MUL, factors);
        return fill(g, new Nest.Masked(product, mergeMasks(call, inputs)), Graph.scalar(0, product));
    }

    /** Where masks are united, a masked input gives way to the others. */
    private static Value extremum(Call call, OpDef op, List<Nest.Masked> inputs) {
        if (!unitesMasks(call) || inputs.stream().allMatch(x -> x.mask() == null)) return fold(call, op, inputs);
        Graph g = call.graph();
        Nest.Masked best = inputs.getFirst();
        for (Nest.Masked input : inputs.subList(1, inputs.size())) {
            Value next = fill(g, input, best.value());
            best = new Nest.Masked(g.call(op, fill(g, best, next), next), mergeMasks(call, List.of(best, input)));
        }
        return best.value();
    }

    private static Value fill(Graph g, Nest.Masked x, Input filler) {
        Value mask = x.mask();
        return mask == null ? x.value() : g.where(g.expand(mask, -1), x.value(), filler);
    }

    private static Nest concatenate(Call call) {
        Graph g = call.graph();
        List<Nest.Masked> inputs = inputs(call);
        Value first = inputs.getFirst().value();
        int axis = first.shape().axis(call.option("axis").integer(-1));
        Value y = inputs.size() == 1 ? first : g.concat(promoted(call, inputs), axis);
        if (axis == first.rank() - 1 || inputs.size() == 1 || inputs.stream().allMatch(x -> x.mask() == null))
            return new Nest.Masked(y, mergeMasks(call, inputs));
        return new Nest.Masked(
                y, g.concat(inputs.stream().map(x -> maskOrAll(g, x)).toList(), axis));
    }

    private static Value maskOrAll(Graph g, Nest.Masked x) {
        Value mask = x.mask();
        if (mask != null) return mask;
        List<Value> sizes = IntStream.range(0, x.value().rank() - 1)
                .mapToObj(axis -> g.size(x.value(), axis))
                .toList();
        return g.call(TfArray.FILL, g.stack(sizes, 0), Tensor.scalar(DType.BOOL, 1));
    }

    private static Value dot(Call call) {
        Graph g = call.graph();
        List<Value> inputs = promoted(call, inputs(call));
        if (inputs.size() != 2) throw Refusal.invalid("it needs two inputs, and has " + inputs.size());
        Value x = inputs.get(0), y = inputs.get(1);
        long[] axes = call.option("axes").perAxis(2);
        int xAxis = x.shape().axis(axes[0]), yAxis = y.shape().axis(axes[1]), rank = Math.max(x.rank(), y.rank());
        if (xAxis == 0 || yAxis == 0) throw Refusal.invalid("it sums over the batch");
        if (rank > 3 && !call.version().isAtLeast(2, 3))
            throw Refusal.unsupported("before Keras 2.3, its result for more than three axes depends on the release");
        if (call.option("normalize").bool(false)) {
            x = normalize(call, x, xAxis);
            y = normalize(call, y, yAxis);
        }
        if (rank == 2) return g.reduce(TfMath.SUM, g.mul(x, y), true, 1);
        String left = labels('c', x.rank(), xAxis), right = labels('C', y.rank(), yAxis);
        String result = (left + right.substring(1)).replace("a", "");
        return g.op(TfNn.EINSUM, x, y)
                .set(TfNn.EQUATION, left + "," + right + "->" + result)
                .value();
    }

    /** b for the batch, a for the axis that is summed, and consecutive letters for the rest. */
    private static String labels(char first, int rank, int summed) {
        StringBuilder labels = new StringBuilder("b");
        for (int axis = 1; axis < rank; axis++) labels.append(axis == summed ? 'a' : (char) (first + axis));
        return labels.toString();
    }

    private static Value normalize(Call call, Value x, int axis) {
        Graph g = call.graph();
        Value squares = g.reduce(TfMath.SUM, g.call(TfMath.SQUARE, x), true, axis);
        Tensor least = Graph.scalar(call.version().isKeras3() ? 1e-14 : 1e-12, x);
        return g.mul(x, g.call(TfMath.RSQRT, g.call(TfMath.MAXIMUM, squares, least)));
    }
}
