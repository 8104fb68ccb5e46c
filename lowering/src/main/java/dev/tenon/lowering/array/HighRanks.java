package dev.tenon.lowering.array;

import static dev.tenon.kernels.ArrayAttrs.END_MASK;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Fits ops to kernels that take few axes, by merging the axes that an op leaves alone. */
public final class HighRanks {
    /** XNNPACK claims some ops with more axes than this, and then fails to prepare the model. */
    public static final int XNNPACK_MAX_RANK = 6;

    /** Two axes, and what lies around them, make five: as many as every kernel here takes. */
    private static final int AXES_AT_A_TIME = 2;

    static final List<Rule> RULES = List.of(
            Rule.of("merge-transposed-axes", TfArray.TRANSPOSE, HighRanks::transpose),
            Rule.of("merge-padded-axes", List.of(TfArray.PAD, TfArray.PAD_V2), HighRanks::pad),
            Rule.of("slice-as-strided-slice", TfArray.SLICE, HighRanks::slice),
            Rule.of("split-by-sizes", TfArray.SPLIT, HighRanks::split));

    /** Applies an op to a tensor whose axes are these of the original, or -1 for those to leave alone. */
    interface Part {
        Value apply(Value x, List<Integer> originals);
    }

    private HighRanks() {}

    /** Applies an op that treats each axis by itself, and keeps the rank. */
    static Value inParts(Builder b, Value x, IntPredicate isTouched, Part part) {
        List<Integer> touched =
                IntStream.range(0, Dims.rank(x)).filter(isTouched).boxed().toList();
        List<Input> sizes = Dims.sizes(b, x);
        Value result = x;
        for (int done = 0; done < touched.size(); done += AXES_AT_A_TIME) {
            List<Integer> originals = new ArrayList<>();
            List<Input> merged = new ArrayList<>();
            int next = 0;
            for (int axis : touched.subList(done, Math.min(done + AXES_AT_A_TIME, touched.size()))) {
                Collections.addAll(originals, -1, axis);
                Collections.addAll(merged, Dims.product(b, sizes.subList(next, axis)), sizes.get(axis));
                next = axis + 1;
            }
            originals.add(-1);
            merged.add(Dims.product(b, sizes.subList(next, sizes.size())));
            result = part.apply(Dims.reshape(b, result, merged), originals);
            for (int i = 1; i < originals.size(); i += 2) sizes.set(originals.get(i), Dims.size(b, result, i));
        }
        return Dims.reshape(b, result, sizes);
    }

    private static Outcome pad(Match m) {
        if (m.operand(0).rank() <= TflArray.PAD.maxRank()) return m.decline("");
        long[] widths =
                m.requireConstant(m.operand(1), "at this rank the paddings").longs();
        return m.replaceWith(inParts(
                m, m.operand(0), axis -> widths[2 * axis] + widths[2 * axis + 1] > 0, (x, originals) -> {
                    long[] own = new long[2 * originals.size()];
                    for (int i = 0; i < originals.size(); i++) {
                        if (originals.get(i) >= 0) System.arraycopy(widths, 2 * originals.get(i), own, 2 * i, 2);
                    }
                    return m.edit(m.root())
                            .setOperand(0, x)
                            .setOperand(1, Tensor.ints(own).reshape(originals.size(), 2))
                            .value();
                }));
    }

    private static Outcome slice(Match m) {
        int rank = m.operand(0).rank();
        if (rank <= TflArray.SLICE.maxRank()) return m.decline("");
        long[] sizes = m.requireConstant(m.operand(2), "at this rank the size").longs();
        int toEnd = 0;
        for (int axis = 0; axis < rank; axis++) if (sizes[axis] == -1) toEnd |= 1 << axis;
        Value begin = Indices.int32(m, m.operand(1));
        Value end = m.call(TfMath.ADD_V2, begin, Tensor.ints(sizes));
        return m.replaceWith(
                m.op(TfArray.STRIDED_SLICE, m.operand(0), begin, end, Tensor.splat(Shape.of(rank), Dims.of(1)))
                        .set(END_MASK, toEnd));
    }

    /** XNNPACK leaves SPLIT_V to the builtin kernel. */
    private static Outcome split(Match m) {
        Value x = m.operand(1);
        Tensor axis = m.operand(0).constant();
        if (x.rank() <= XNNPACK_MAX_RANK || x.element() != DType.F32 || axis == null) return m.decline("");
        long size = m.root().result(0).shape().dim((int) axis.asLong());
        if (size == Shape.UNKNOWN) return m.decline("");
        Tensor sizes = Tensor.splat(Shape.of(m.root().resultCount()), Dims.of(size));
        return m.replaceWith(m.op(TfArray.SPLIT_V, x, sizes, axis)
                .types(Operation.typesOf(m.root().results()))
                .values());
    }

    private static Outcome transpose(Match m) {
        Value x = m.operand(0);
        if (x.rank() <= TflArray.TRANSPOSE.maxRank()) return m.decline("");
        List<Integer> order = new ArrayList<>();
        for (long axis :
                m.requireConstant(m.operand(1), "at this rank the permutation").longs())
            order.add(x.shape().axis(axis));
        List<Input> sizes = Dims.sizes(m, x);
        List<Input> transposed = new ArrayList<>();
        for (int axis : order) transposed.add(sizes.get(axis));
        List<Integer> current = new ArrayList<>(order);
        current.removeIf(axis -> x.shape().dim(axis) == 1);
        List<Integer> wanted = List.copyOf(current);
        Collections.sort(current);
        Value result = x;
        // Until the rest fits the kernel, one more axis is brought to its place, where it merges with those before it.
        for (int placed = 0; runs(current, wanted).size() > TflArray.TRANSPOSE.maxRank(); placed++) {
            List<Integer> next = new ArrayList<>(current);
            Collections.rotate(next.subList(placed, next.indexOf(wanted.get(placed)) + 1), 1);
            result = permute(m, result, sizes, current, next);
            current = next;
        }
        return m.replaceWith(Dims.reshape(m, permute(m, result, sizes, current, wanted), transposed));
    }

    private static Value permute(Builder b, Value x, List<Input> sizes, List<Integer> from, List<Integer> to) {
        List<List<Integer>> after = runs(from, to);
        List<List<Integer>> before = runs(to, from);
        List<Input> merged = new ArrayList<>();
        for (List<Integer> run : before)
            merged.add(Dims.product(b, run.stream().map(sizes::get).toList()));
        long[] permutation = after.stream().mapToLong(before::indexOf).toArray();
        return b.call(TfArray.TRANSPOSE, Dims.reshape(b, x, merged), Tensor.ints(permutation));
    }

    /** Cuts {@code order} into the longest runs that {@code other} also has. */
    private static List<List<Integer>> runs(List<Integer> other, List<Integer> order) {
        List<List<Integer>> runs = new ArrayList<>();
        for (int i = 0; i < order.size(); i++) {
            if (i == 0 || other.indexOf(order.get(i)) != other.indexOf(order.get(i - 1)) + 1)
                runs.add(new ArrayList<>());
            runs.getLast().add(order.get(i));
        }
        return runs;
    }
}
