package dev.tenon.quantize.repair;

import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.kernels.ArrayAttrs.BEGIN_MASK;
import static dev.tenon.kernels.ArrayAttrs.END_MASK;
import static dev.tenon.lite.ops.TflArray.CONCATENATION;

import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.kernels.Subscript;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Recipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;

/** The parts of a concatenation share one scale. These rules let values go round it, or bring them to a like size. */
final class Joins {
    private static final double UNLIKE = 2;

    private Joins() {}

    static List<Rule> rules(Recipe recipe) {
        List<TflOp> cuts = List.of(TflArray.SLICE, TflArray.STRIDED_SLICE, TflArray.SPLIT, TflArray.SPLIT_V);
        return List.of(
                Repairs.rule("scale-before-concat", List.of(TflMath.MUL), recipe, Mode::isInteger, Joins::scaleFirst),
                Repairs.rule("bypass-concat", cuts, recipe, Mode::isInteger, Joins::bypass));
    }

    /** An operand of a concatenation, and where it lies along the axis. */
    private record Part(Value value, int axis, long start) {
        long size() {
            return value.shape().dim(axis);
        }

        boolean holds(long first, long count) {
            return count > 0 && first >= start && first + count <= start + size();
        }
    }

    private static List<Part> partsOf(Match m, Value joined) {
        Operation concat = joined.producer(CONCATENATION);
        if (concat == null || !Repairs.isPlain(concat)) throw new InvalidOpException("it reads no concatenation");
        int axis = joined.shape().axis(concat.get(AXIS));
        List<Part> parts = new ArrayList<>();
        long start = 0;
        for (Value operand : concat.operands()) {
            m.require(operand.shape().dim(axis) > 0, "the size of a part is unknown");
            parts.add(new Part(operand, axis, start));
            start += parts.getLast().size();
        }
        return parts;
    }

    /** concat(a, b) * [s, t] = concat(a * s, b * t). */
    private static Outcome scaleFirst(Match m) {
        int side = m.operand(0).constant() == null ? 0 : 1;
        Value joined = m.operand(side);
        List<Part> parts = partsOf(m, joined);
        Tensor factors = m.requireConstant(m.operand(1 - side), "the factor");
        int axis = parts.getFirst().axis;
        int along = axis - joined.rank() + factors.rank();
        m.require(joined.hasOneUse(), "the concatenation has other users");
        m.require(
                along >= 0 && factors.shape().dim(along) > 1 && factors.shape().broadcastsTo(joined.shape()),
                "all parts have the same factors");
        List<Value> scaled = new ArrayList<>();
        DoubleSummaryStatistics sizes = new DoubleSummaryStatistics();
        for (Part part : parts) {
            Tensor own = slice(m, factors, factors.rank(), along, part.start, part.size())
                    .evaluate();
            sizes.accept(Arrays.stream(own.doubles()).map(Math::abs).max().orElse(0));
            scaled.add(m.edit(m.root())
                    .setOperand(side, part.value)
                    .setOperand(1 - side, own.isSplat() ? own.first() : own)
                    .value());
        }
        m.require(sizes.getMax() >= UNLIKE * sizes.getMin(), "the parts' factors are alike");
        return m.replaceWith(m.op(CONCATENATION, scaled).set(AXIS, axis));
    }

    /** What is cut out of one part of a concatenation is cut from that part. */
    private static Outcome bypass(Match m) {
        Operation op = m.root();
        List<Part> parts = partsOf(m, m.operand(op.is(TflArray.SPLIT) ? 1 : 0));
        int axis = parts.getFirst().axis;
        if (op.is(TflArray.STRIDED_SLICE)) return bypassSubscript(m, parts, axis);
        if (op.is(TflArray.SLICE)) {
            long[] begin = m.requireConstant(m.operand(1), "the start").longs().clone();
            long[] sizes = m.requireConstant(m.operand(2), "the size").longs().clone();
            sizes[axis] = m.result().shape().dim(axis);
            Part part = holder(parts, begin[axis], sizes[axis]);
            begin[axis] -= part.start;
            return unlessWhole(m, part, m.op(TflArray.SLICE, part.value, Tensor.ints(begin), Tensor.ints(sizes)));
        }
        long cutAxis = m.requireConstant(m.operand(op.is(TflArray.SPLIT) ? 0 : 2), "the axis")
                .asLong();
        m.require(m.result().shape().axis(cutAxis) == axis, "it cuts another axis");
        List<Value> pieces = new ArrayList<>();
        long first = 0;
        for (Value result : op.results()) {
            long count = result.shape().dim(axis);
            Part part = holder(parts, first, count);
            pieces.add(
                    count == part.size()
                            ? part.value
                            : slice(m, part.value, result.rank(), axis, first - part.start, count)
                                    .value());
            first += count;
        }
        return m.replaceWith(pieces);
    }

    private static Outcome bypassSubscript(Match m, List<Part> parts, int axis) {
        long[] begin = m.requireConstant(m.operand(1), "the start").longs().clone();
        long[] end = m.requireConstant(m.operand(2), "the end").longs().clone();
        m.requireConstant(m.operand(3), "the stride");
        Subscript item = Objects.requireNonNull(Subscript.of(Inference.of(m.root()))).stream()
                .filter(each -> each.kind() != Subscript.Kind.NEW_AXIS)
                .toList()
                .get(axis);
        int at = item.position();
        m.require(at >= 0 && item.stride() == 1, "it takes from several parts");
        Part part = holder(parts, item.first(), item.count());
        begin[at] = item.first() - part.start;
        end[at] = begin[at] + item.count();
        Draft cut = m.edit(m.root())
                .setOperand(0, part.value)
                .setOperand(1, Tensor.ints(begin))
                .setOperand(2, Tensor.ints(end))
                .set(BEGIN_MASK, m.get(BEGIN_MASK) & ~(1 << at))
                .set(END_MASK, m.get(END_MASK) & ~(1 << at));
        return unlessWhole(m, part, cut);
    }

    private static Outcome unlessWhole(Match m, Part part, Draft cut) {
        Shape shape = m.result().shape();
        boolean forwards = m.root().is(TflArray.SLICE)
                || m.requireConstant(m.operand(3), "the stride").isAll(1);
        return forwards && shape.isStatic() && shape.equals(part.value.shape())
                ? m.replaceWith(part.value)
                : m.replaceWith(cut);
    }

    private static Part holder(List<Part> parts, long first, long count) {
        for (Part part : parts) if (part.holds(first, count)) return part;
        throw new InvalidOpException("it takes from several parts");
    }

    private static Draft slice(Match m, Input x, int rank, int axis, long first, long count) {
        long[] begin = new long[rank];
        long[] sizes = new long[rank];
        Arrays.fill(sizes, -1);
        begin[axis] = first;
        sizes[axis] = count;
        return m.op(TflArray.SLICE, x, Tensor.ints(begin), Tensor.ints(sizes));
    }
}
