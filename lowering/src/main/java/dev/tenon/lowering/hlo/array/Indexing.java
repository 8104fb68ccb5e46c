package dev.tenon.lowering.hlo.array;

import static dev.tenon.lowering.hlo.Emit.axes;
import static dev.tenon.lowering.hlo.Emit.shapeOf;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Gathering;
import dev.tenon.lowering.array.Dims;
import dev.tenon.lowering.hlo.Emit;
import dev.tenon.stablehlo.attr.GatherAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum.Direction;
import dev.tenon.stablehlo.attr.ScatterAxes;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lowers the ops that read or write at indices, to gathers and scatters. */
final class Indexing {
    static final List<Rule> RULES = List.of(
            Rule.of("hlo-gather", TfArray.GATHER_V2, Indexing::gather),
            Rule.of("hlo-gather-nd", TfArray.GATHER_ND, Indexing::gatherNd),
            Rule.of("hlo-reverse-sequence", TfArray.REVERSE_SEQUENCE, Indexing::reverseSequence),
            Rule.of("hlo-scatter-nd", TfArray.SCATTER_ND, Indexing::scatterNd),
            Rule.of("hlo-sparse-to-dense", TfArray.SPARSE_TO_DENSE, Indexing::sparseToDense),
            tensorScatter("update", TfCompositeArray.TENSOR_SCATTER_UPDATE, null),
            tensorScatter("add", TfCompositeArray.TENSOR_SCATTER_ADD, HloMath.ADD),
            tensorScatter("sub", TfCompositeArray.TENSOR_SCATTER_SUB, HloMath.SUBTRACT),
            tensorScatter("max", TfCompositeArray.TENSOR_SCATTER_MAX, HloMath.MAXIMUM),
            tensorScatter("min", TfCompositeArray.TENSOR_SCATTER_MIN, HloMath.MINIMUM));

    private Indexing() {}

    private static Outcome gather(Match m) {
        int axis = shapeOf(m.operand(0))
                .axis(m.requireConstant(m.operand(2), "the axis").asLong());
        int batch = Gathering.batchDims(m.get(ArrayAttrs.BATCH_DIMS), shapeOf(m.operand(1)));
        if (batch == 0 && m.operand(1).rank() == 0 && m.operand(1).constant() != null) {
            Emit emit = new Emit(m);
            long index = m.requireConstant(m.operand(1), "the index").asLong();
            if (index >= 0 && index < m.operand(0).shape().dim(axis)) {
                return m.replaceWith(emit.reshape(
                        emit.slice(m.operand(0), axis, index, 1), m.result().shape()));
            }
        }
        Shape points = m.operand(1).shape();
        List<Integer> indexed = new ArrayList<>(axes(0, batch));
        indexed.add(axis);
        List<Integer> offsets = new ArrayList<>(axes(batch, axis));
        offsets.addAll(axes(axis + points.rank() - batch, shapeOf(m.result()).rank()));
        return m.replaceWith(
                gather(m, m.operand(0), withBatch(m, m.operand(1), axes(0, batch)), indexed, offsets, points.rank()));
    }

    /** Puts in front of each index its place along some axes. Unlike batching dimensions, every version reads that. */
    private static Value withBatch(Match m, Value indices, List<Integer> batch) {
        if (batch.isEmpty()) return indices;
        Emit emit = new Emit(m);
        Shape column = indices.shape().insert(-1, 1);
        DType dtype = indices.dtype() == DType.I64 ? DType.I64 : DType.I32;
        List<Value> columns = new ArrayList<>();
        for (int axis : batch) columns.add(emit.iota(dtype, column, axis));
        columns.add(emit.reshape(emit.convert(indices, dtype), column));
        return emit.concat(indices.rank(), columns);
    }

    private static Input gather(
            Match m, Value x, Value indices, List<Integer> indexed, List<Integer> offsets, int indexVector) {
        if (x.shape().size() == 0) return Tensor.splat(shapeOf(m.result()), Dims.zero(x.dtype()));
        long[] sizes = shapeOf(x).dims();
        for (int axis : indexed) sizes[axis] = 1;
        List<Integer> collapsed = indexed.stream().sorted().toList();
        return m.op(HloArray.GATHER, x, indices)
                .set(
                        HloAttrs.GATHER_AXES,
                        new GatherAxes(offsets, collapsed, List.of(), List.of(), indexed, indexVector))
                .set(HloAttrs.SLICE_SIZES, sizes)
                .value();
    }

    private static Outcome gatherNd(Match m) {
        Shape indices = shapeOf(m.operand(1));
        Shape result = shapeOf(m.result());
        if (indices.dim(-1) == 0) return m.replaceWith(new Emit(m).broadcast(m.operand(0), result));
        int points = indices.rank() - 1;
        return m.replaceWith(gather(
                m, m.operand(0), m.operand(1), axes(0, (int) indices.dim(-1)), axes(points, result.rank()), points));
    }

    private static Outcome reverseSequence(Match m) {
        Emit emit = new Emit(m);
        Shape shape = shapeOf(m.operand(0));
        int batch = shape.axis(m.get(ArrayAttrs.BATCH_DIM));
        int time = shape.axis(m.get(ArrayAttrs.SEQ_DIM));
        int own = batch < time ? 0 : 1;
        Shape points = Shape.of(shape.dim(time)).insert(own, shape.dim(batch));
        Value steps = emit.iota(DType.I32, points, 1 - own);
        Value lengths = emit.spread(emit.convert(m.operand(1), DType.I32), points, List.of(own));
        Value mirrored =
                m.call(HloMath.SUBTRACT, m.call(HloMath.SUBTRACT, lengths, steps), emit.fill(Dims.of(1), points));
        Value sources = m.call(HloMath.SELECT, emit.compare(Direction.LT, steps, lengths), mirrored, steps);
        List<Integer> indexed = List.of(batch, time);
        List<Integer> offsets = axes(0, shape.rank()).stream()
                .filter(axis -> !indexed.contains(axis))
                .toList();
        return m.replaceWith(gather(m, m.operand(0), withBatch(m, sources, List.of(own)), indexed, offsets, 2));
    }

    /** At rows of coordinates along the last axis of the indices. Without a combiner, an update replaces what is there. */
    private static Value scatter(Match m, Value x, Value given, Value updates, @Nullable OpDef combiner) {
        Value indices = given.rank() == 1 && updates.rank() == x.rank()
                ? new Emit(m).reshape(given, shapeOf(given).insert(-1, 1))
                : given;
        int points = indices.rank() - 1;
        List<Integer> indexed = axes(0, (int) shapeOf(indices).dim(-1));
        List<Integer> window = axes(points, shapeOf(updates).rank());
        if (updates.shape().size() == 0) return x;
        return m.op(HloArray.SCATTER, x, indices, updates)
                .set(HloAttrs.SCATTER_AXES, new ScatterAxes(window, indexed, List.of(), List.of(), indexed, points))
                .type(x.type())
                .region(new Emit(m).combining(combiner, x.element()))
                .value();
    }

    private static Rule tensorScatter(String name, OpDef op, @Nullable OpDef combiner) {
        return Rule.of(
                "hlo-tensor-scatter-" + name,
                op,
                m -> m.replaceWith(scatter(m, m.operand(0), m.operand(1), m.operand(2), combiner)));
    }

    private static Outcome scatterNd(Match m) {
        Value zeros = new Emit(m).fill(Dims.zero(m.result().dtype()), shapeOf(m.result()));
        OpDef sum = zeros.element() == DType.BOOL ? HloMath.OR : HloMath.ADD;
        return m.replaceWith(scatter(m, zeros, m.operand(0), m.operand(1), sum));
    }

    private static Outcome sparseToDense(Match m) {
        Emit emit = new Emit(m);
        Shape given = shapeOf(m.operand(0));
        Value indices = emit.reshape(m.operand(0), given.rank() < 2 ? Shape.of(given.size(), 1) : given);
        Value values = emit.broadcast(m.operand(2), indices.shape().remove(-1));
        return m.replaceWith(scatter(m, emit.fill(m.operand(3), shapeOf(m.result())), indices, values, null));
    }
}
