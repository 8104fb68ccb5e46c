package dev.tenon.lowering.raise.array;

import static dev.tenon.stablehlo.attr.HloAttrs.LIMIT_INDICES;
import static dev.tenon.stablehlo.attr.HloAttrs.SLICE_SIZES;
import static dev.tenon.stablehlo.attr.HloAttrs.START_INDICES;
import static dev.tenon.stablehlo.attr.HloAttrs.STRIDES;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Raises the ops that read or write one block of a tensor. */
final class Slices {
    static final List<Rule> RULES = List.of(
            Rule.of("raise-slices-as-split", List.of(HloArray.SLICE, HloArray.REAL_DYNAMIC_SLICE), Slices::asSplit),
            Rule.of("raise-slice", HloArray.SLICE, Slices::slice),
            Rule.of("raise-real-dynamic-slice", HloArray.REAL_DYNAMIC_SLICE, Slices::computed),
            Rule.of("raise-dynamic-slice", HloArray.DYNAMIC_SLICE, Slices::dynamic),
            Rule.of("raise-dynamic-update-slice", HloArray.DYNAMIC_UPDATE_SLICE, Slices::update),
            Rule.of("raise-set-dimension-size", HloArray.SET_DIMENSION_SIZE, Slices::setSize));

    /** XNNPACK takes slices, but no split into more parts than this. */
    private static final int MAX_PARTS = 4;

    /** A tensor with more uses is not searched for slices, which keeps the work linear. */
    private static final int MAX_USES = 16;

    private Slices() {}

    /** Each of the slices becomes a split of its own, and these are then merged as common ops. */
    private static Outcome asSplit(Match m) {
        Value x = m.operand(0);
        Cut own = Cut.of(m.root());
        if (own == null || IntStream.rangeClosed(2, MAX_USES).noneMatch(x::hasUses)) return m.decline("");
        int axis = own.axis();
        Shape part = m.result().shape();
        long size = part.dim(axis);
        long start = own.start();
        if (start % size != 0 || x.shape().dim(axis) % size != 0) return m.decline("");
        long count = x.shape().dim(axis) / size;
        Set<Long> starts = new HashSet<>();
        boolean begun = false;
        for (Use use : x.uses()) {
            Operation user = use.user();
            Cut other = Cut.of(user);
            if (user.block() != m.root().block() || (other == null && !user.is(TfArray.SPLIT))) continue;
            if (!user.result(0).shape().equals(part)) continue;
            if (other == null) begun = true;
            else if (other.start() % size == 0) starts.add(other.start());
        }
        if (count > MAX_PARTS || !(begun || starts.size() == count)) return m.decline("");
        return m.replaceWith(m.op(TfArray.SPLIT, Dims.of(axis), x)
                .types(Collections.nCopies((int) count, m.result().type()))
                .values()
                .get((int) (start / size)));
    }

    private static Outcome slice(Match m) {
        Tensor begin = Tensor.ints(m.get(START_INDICES));
        Shape shape = m.result().shape();
        long[] strides = m.get(STRIDES).clone();
        if (IntStream.range(0, strides.length).allMatch(axis -> strides[axis] == 1 || shape.dim(axis) <= 1)) {
            return m.replaceWith(m.call(TfArray.SLICE, m.operand(0), begin, Tensor.ints(shape.dims())));
        }
        Arrays.setAll(strides, axis -> Math.min(strides[axis], Integer.MAX_VALUE));
        return m.replaceWith(m.call(
                TfArray.STRIDED_SLICE, m.operand(0), begin, Tensor.ints(m.get(LIMIT_INDICES)), Tensor.ints(strides)));
    }

    private static Outcome computed(Match m) {
        List<Input> limits = new ArrayList<>(Extents.elements(m, 2));
        int toEnd = 0;
        for (int axis : m.get(Lengths.WHOLE_AXES)) {
            limits.set(axis, Dims.of(0));
            toEnd |= 1 << axis;
        }
        Value begin = Dims.vector(m, Extents.elements(m, 1));
        Value strides = Dims.vector(m, Extents.elements(m, 3));
        return m.replaceWith(m.op(TfArray.STRIDED_SLICE, m.operand(0), begin, Dims.vector(m, limits), strides)
                .set(ArrayAttrs.END_MASK, toEnd));
    }

    /** A computed start is gathered from: after a SLICE that has one, the interpreter knows no shape in advance. */
    private static Outcome dynamic(Match m) {
        Value x = m.operand(0);
        long[] sizes = m.get(SLICE_SIZES);
        long[] begin = new long[sizes.length];
        long[] extent = sizes.clone();
        NavigableMap<Integer, Value> computed = new TreeMap<>();
        for (int axis = 0; axis < sizes.length; axis++) {
            if (sizes[axis] == x.shape().dim(axis)) continue;
            Value start = Extents.start(m, m.operand(axis + 1), x, axis, Dims.of(sizes[axis]));
            if (start.constant() != null) {
                begin[axis] = Extents.known(start);
            } else {
                computed.put(axis, start);
                extent[axis] = -1;
            }
        }
        Value block = sizes.length == 0 ? x : m.call(TfArray.SLICE, x, Tensor.ints(begin), Tensor.ints(extent));
        for (Map.Entry<Integer, Value> entry : computed.descendingMap().entrySet()) {
            long size = sizes[entry.getKey()];
            Value start = entry.getValue();
            Value places = size == 1 ? start : m.call(TfMath.ADD_V2, start, Dims.iota(m, Dims.of(size)));
            block = Dims.gather(m, block, places, entry.getKey());
        }
        return m.replaceWith(m.call(TfArray.RESHAPE, block, Tensor.ints(sizes)));
    }

    /** The builtin clamps the starts by itself, once they are i32. */
    private static Outcome update(Match m) {
        Value x = m.operand(0);
        Value block = m.operand(1);
        if (block.shape().size() == 0) return m.replaceWith(x);
        if (x.shape().isStatic() && x.shape().equals(block.shape())) return m.replaceWith(block);
        List<Value> starts = new ArrayList<>();
        for (int axis = 0; axis < x.rank(); axis++) {
            Value start = Extents.signed(m, m.operand(axis + 2));
            starts.add(start.dtype() == DType.I32 ? start : Extents.start(m, start, x, axis, Dims.of(0)));
        }
        return m.replaceWith(m.call(TfControl.DYNAMIC_UPDATE_SLICE, x, block, Dims.vector(m, starts)));
    }

    private static Outcome setSize(Match m) {
        int rank = Dims.rank(m.operand(0));
        List<Input> sizes = new ArrayList<>(Collections.nCopies(rank, Dims.of(-1)));
        sizes.set(m.get(HloAttrs.DIMENSION).intValue(), m.operand(1));
        return m.replaceWith(m.call(TfArray.SLICE, m.operand(0), Tensor.ints(new long[rank]), Dims.vector(m, sizes)));
    }
}
