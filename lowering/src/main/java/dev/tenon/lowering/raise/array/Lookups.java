package dev.tenon.lowering.raise.array;

import static dev.tenon.stablehlo.attr.HloAttrs.GATHER_AXES;
import static dev.tenon.stablehlo.attr.HloAttrs.SLICE_SIZES;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Gathering;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.array.Windowing;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Raises every gather to one GATHER, of a tensor in which the indexed axes are merged. */
final class Lookups {
    static final List<Rule> RULES = List.of(
            Rule.of("raise-gather", List.of(HloArray.GATHER, HloArray.DYNAMIC_GATHER), Lookups::gather),
            Rule.of("raise-index-select", HloArray.TORCH_INDEX_SELECT, Lookups::indexSelect));

    private Lookups() {}

    private static Outcome gather(Match m) {
        Windowing axes = Windowing.of(m.get(GATHER_AXES));
        List<Input> sizes = m.root().is(HloArray.GATHER) ? Extents.of(m.get(SLICE_SIZES)) : Extents.elements(m, 2);
        sizes = new ArrayList<>(sizes);
        for (int axis = 0; axis < sizes.size(); axis++)
            if (!axes.windowAxes().contains(axis)) sizes.set(axis, Dims.of(1));
        for (int axis : m.get(Lengths.WHOLE_AXES)) {
            if (axes.windowAxes().contains(axis) && !axes.indexed().contains(axis))
                sizes.set(axis, Dims.of(Shape.UNKNOWN));
        }
        Addresses addresses = new Addresses(m, m.operand(0), m.operand(1), axes, sizes);

        // Along an axis where all windows start at one place, a slice does the work.
        int batch = leadingBatch(axes, m.operand(1).rank());
        List<Integer> merged = new ArrayList<>();
        long[] begin = new long[sizes.size()];
        List<Input> extent = new ArrayList<>(Collections.nCopies(sizes.size(), Dims.of(-1)));
        Value x = m.operand(0);
        for (int axis = batch; axis < sizes.size(); axis++) {
            boolean whole = Extents.isWhole(sizes.get(axis), x, axis);
            long start = whole ? 0 : Extents.known(addresses.start(axis));
            if (start == Inference.UNKNOWN_INT || axes.operandBatch().contains(axis)) {
                merged.add(axis);
            } else if (!whole) {
                begin[axis] = start;
                extent.set(axis, sizes.get(axis));
            }
        }
        if (extent.stream().anyMatch(size -> Extents.known(size) != -1)) {
            x = m.call(TfArray.SLICE, x, Tensor.ints(begin), Dims.vector(m, extent));
        }

        if (merged.isEmpty() && batch == 0 && addresses.isOnePoint()) {
            return m.replaceWith(Laid.of(x).as(m, addresses.windowsLabels()));
        }

        int at = merged.isEmpty() ? batch : merged.getFirst();
        List<Integer> labels = new ArrayList<>(Laid.of(x).labels());
        labels.removeAll(merged);
        List<Integer> together = new ArrayList<>(labels);
        together.addAll(at, merged);
        Value table = Laid.transpose(m, x, together);
        if (merged.size() != 1) table = Dims.merge(m, table, at, at + merged.size());
        Value windows = take(m, table, addresses.rows(merged), at, batch);

        List<Integer> points = addresses.pointLabels();
        for (int axis = 0; axis < batch; axis++) labels.set(axis, points.get(axis));
        labels.addAll(at, points.subList(batch, points.size()));
        List<Integer> thick = addresses.thick(merged);
        int within = at + points.size() - batch;
        labels.addAll(within, thick);
        if (thick.size() > 1) {
            List<Input> split = Dims.sizes(m, windows);
            split.remove(within);
            split.addAll(within, thick.stream().map(sizes::get).toList());
            windows = Dims.reshape(m, windows, split);
        }
        return m.replaceWith(new Laid(windows, labels).as(m, addresses.windowsLabels()));
    }

    /** How many batch axes the operand and the points both start with, which the builtin takes as they are. */
    private static int leadingBatch(Windowing axes, int indicesRank) {
        List<Integer> points = axes.pointAxes(indicesRank);
        int count = 0;
        while (count < axes.operandBatch().size()
                && axes.operandBatch().get(count) == count
                && axes.indicesBatch().get(count).equals(points.get(count))) count++;
        return count;
    }

    private static Outcome indexSelect(Match m) {
        Value x = m.operand(0);
        int axis = x.shape().axis(m.get(HloAttrs.DIM));
        int batch =
                Gathering.batchDims(m.get(ArrayAttrs.BATCH_DIMS), m.operand(1).shape());
        return m.replaceWith(take(m, x, Extents.start(m, m.operand(1), x, axis, Dims.of(1)), axis, batch));
    }

    /** Gathers at indices that are in range, with a cheaper op if they are constant and regular. */
    private static Value take(Builder b, Value x, Value indices, int axis, int batch) {
        long[] known = batch == 0 && indices.rank() == 1 ? indices.constantInts() : null;
        if (known != null && known.length > 1) {
            long step = known[1] - known[0];
            if (step != 0 && IntStream.range(0, known.length).allMatch(i -> known[i] == known[0] + i * step)) {
                return progression(b, x, axis, known[0], known[known.length - 1] + Long.signum(step), step);
            }
            long size = x.shape().dim(axis);
            long copies = size > 0 && known.length % size == 0 ? known.length / size : 0;
            if (copies > 1
                    && Upsampling.applies(x, axis)
                    && IntStream.range(0, known.length).allMatch(i -> known[i] == i / copies)) {
                return axis == 1 ? Upsampling.repeat(b, x, copies, 1) : Upsampling.repeat(b, x, 1, copies);
            }
        }
        return b.op(TfArray.GATHER_V2, x, indices, Dims.of(axis))
                .set(ArrayAttrs.BATCH_DIMS, batch)
                .value();
    }

    private static Value progression(Builder b, Value x, int axis, long first, long stop, long step) {
        long[] begin = new long[axis + 1];
        long[] end = new long[axis + 1];
        long[] strides = new long[axis + 1];
        Arrays.fill(strides, 1);
        begin[axis] = first;
        end[axis] = stop;
        strides[axis] = step;
        int others = (1 << axis) - 1;
        return b.op(TfArray.STRIDED_SLICE, x, Tensor.ints(begin), Tensor.ints(end), Tensor.ints(strides))
                .set(ArrayAttrs.BEGIN_MASK, others)
                .set(ArrayAttrs.END_MASK, stop < 0 ? others | 1 << axis : others)
                .value();
    }
}
