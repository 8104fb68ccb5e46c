package dev.tenon.lowering.array;

import static dev.tenon.kernels.ArrayAttrs.BEGIN_MASK;
import static dev.tenon.kernels.ArrayAttrs.ELLIPSIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.END_MASK;
import static dev.tenon.kernels.ArrayAttrs.NEW_AXIS_MASK;
import static dev.tenon.kernels.ArrayAttrs.SHRINK_AXIS_MASK;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Subscript;
import dev.tenon.kernels.Subscript.Kind;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;

/**
 * Lowers strided slices with one item for each axis. The kernel misplaces an ellipsis that stands for no axis, and
 * XNNPACK does not clamp bounds, so both are resolved here.
 */
final class StridedSlices {
    private final Match m;
    private final List<Input> begin = new ArrayList<>();
    private final List<Input> end = new ArrayList<>();
    private final List<Input> strides = new ArrayList<>();
    private int beginMask;
    private int endMask;
    private int ellipsisMask;
    private int newAxisMask;
    private int shrinkMask;

    private StridedSlices(Match m) {
        this.m = m;
    }

    /** A slice that takes every element can only add and remove axes of size 1. */
    static Outcome dropWhole(Match m) {
        List<Subscript> items = Subscript.of(Inference.of(m.root()));
        if (items == null) return m.decline("");
        for (Subscript item : items) if (!item.isWhole()) return m.decline("");
        if (items.size() == m.result().rank() && items.size() == m.operand(0).rank())
            return m.replaceWith(m.operand(0));
        if (Reshapes.isDetermined(m.result().shape())) {
            return m.replaceWith(m.call(
                    TfArray.RESHAPE,
                    m.operand(0),
                    Tensor.ints(m.result().shape().dims())));
        }
        return m.decline("");
    }

    static Outcome toBuiltin(Match m) {
        List<Subscript> items = Subscript.of(Inference.of(m.root()));
        if (items == null) return m.decline("the rank of its input is unknown");
        if (items.size() > TflArray.STRIDED_SLICE.maxRank()) return m.replaceWith(inParts(m, items));
        if (isSpelledOut(m, items)) {
            Draft same = m.op(TflArray.STRIDED_SLICE, m.root().operands());
            for (int i = 1; i <= 3; i++) same.setOperand(i, Indices.int32(m, m.operand(i)));
            for (Attr<Integer> mask : List.of(BEGIN_MASK, END_MASK, NEW_AXIS_MASK, SHRINK_AXIS_MASK))
                same.set(mask, m.get(mask));
            return m.replaceWith(same);
        }
        return m.replaceWith(build(m, m.operand(0), items));
    }

    /** Bounds that are computed are not worth taking apart, unless the masks need it. */
    private static boolean isSpelledOut(Match m, List<Subscript> items) {
        int bounded = m.get(BEGIN_MASK) | m.get(END_MASK) | m.get(NEW_AXIS_MASK);
        return m.get(ELLIPSIS_MASK) == 0
                && (m.get(SHRINK_AXIS_MASK) & bounded) == 0
                && !items.stream().allMatch(Subscript::isConstant);
    }

    /** XNNPACK takes plain blocks, and checks their bounds only against the size that an axis has at first. */
    private static boolean misleadsXnnpack(List<Subscript> items) {
        boolean doubtful = false;
        for (Subscript item : items) {
            if (item.kind() != Kind.RANGE || step(item) != 1) return false;
            doubtful |= item.count() <= 0 && !item.isWhole();
        }
        return doubtful;
    }

    /** The stride that is written, which is 1 wherever it makes no difference. */
    private static long step(Subscript item) {
        return item.count() == 0 || item.count() == 1 ? 1 : item.stride();
    }

    /** Cuts a few axes at a time, and only then adds and removes axes. */
    private static Value inParts(Match m, List<Subscript> items) {
        List<Subscript> axes =
                items.stream().filter(item -> item.kind() != Kind.NEW_AXIS).toList();
        Value cut = HighRanks.inParts(m, m.operand(0), axis -> !axes.get(axis).isWhole(), (x, originals) -> {
            List<Subscript> part = new ArrayList<>();
            for (int original : originals)
                part.add(original < 0 ? Subscript.whole(x.shape().dim(part.size())) : axes.get(original));
            Value block = build(m, x, part);
            for (int i = 0; i < part.size(); i++) {
                if (part.get(i).kind() == Kind.INDEX) block = m.call(TfArray.EXPAND_DIMS, block, Dims.of(i));
            }
            return block;
        });
        List<Input> sizes = new ArrayList<>();
        int axis = 0;
        for (Subscript item : items) {
            if (item.kind() == Kind.NEW_AXIS) sizes.add(Dims.of(1));
            else if (item.kind() == Kind.RANGE) sizes.add(Dims.size(m, cut, axis++));
            else axis++;
        }
        return Dims.reshape(m, cut, sizes);
    }

    private static Value build(Match m, Value x, List<Subscript> items) {
        StridedSlices slice = new StridedSlices(m);
        for (Subscript item : items) slice.add(item);
        if (misleadsXnnpack(items) && x.element() == DType.F32) slice.addEllipsis();
        return slice.build(x);
    }

    private void add(Subscript item) {
        int bit = 1 << begin.size();
        if (item.kind() == Kind.NEW_AXIS) {
            newAxisMask |= bit;
            add(0, 0, 1);
        } else if (item.kind() == Kind.INDEX) {
            shrinkMask |= bit;
            add(bound(item, 1, item.begin()), Dims.of(item.isConstant() ? item.begin() + 1 : 0), Dims.of(1));
        } else if (item.isWhole()) {
            beginMask |= bit;
            endMask |= bit;
            add(0, 0, 1);
        } else if (item.count() == 0) {
            add(0, 0, 1);
        } else if (item.count() > 0) {
            long step = step(item);
            long stop = item.first() + (item.count() - 1) * step + Long.signum(step);
            if (stop < 0) endMask |= bit;
            add(item.first(), stop, step);
        } else {
            if (item.begin() == Subscript.OPEN) beginMask |= bit;
            if (item.end() == Subscript.OPEN) endMask |= bit;
            add(bound(item, 1, item.begin()), bound(item, 2, item.end()), bound(item, 3, item.stride()));
        }
    }

    /** At the end it stands for no axis and changes nothing, but leaves the op to the builtin kernel. */
    private void addEllipsis() {
        ellipsisMask = 1 << begin.size();
        add(0, 0, 1);
    }

    private void add(long first, long stop, long step) {
        add(Dims.of(first), Dims.of(stop), Dims.of(step));
    }

    private void add(Input first, Input stop, Input step) {
        begin.add(first);
        end.add(stop);
        strides.add(step);
    }

    private Input bound(Subscript item, int operand, long value) {
        if (value == Inference.UNKNOWN_INT)
            return Indices.int32(m, Dims.element(m, m.operand(operand), item.position()));
        return Dims.of(value == Subscript.OPEN ? 0 : Math.clamp(value, -Integer.MAX_VALUE, Integer.MAX_VALUE));
    }

    private Value build(Value x) {
        return m.op(TflArray.STRIDED_SLICE, x, Dims.vector(m, begin), Dims.vector(m, end), Dims.vector(m, strides))
                .set(BEGIN_MASK, beginMask)
                .set(END_MASK, endMask)
                .set(ELLIPSIS_MASK, ellipsisMask)
                .set(NEW_AXIS_MASK, newAxisMask)
                .set(SHRINK_AXIS_MASK, shrinkMask)
                .value();
    }
}
