package dev.tenon.quantize.repair;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Range;
import dev.tenon.quantize.plan.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * layer(concat(a, b), [u, v]) = layer(concat(a, b * k), [u, v / k]). A narrow part with large weights matters as much
 * as a wide one, but gets few of their shared steps. This serves the parts that {@link Equalize} cannot scale, since no
 * weights make them. It costs a product, so it asks for a large factor.
 */
final class NarrowParts {
    static final String NAME = "widen-concat-part";

    private static final double WORTHWHILE = 8;

    private NarrowParts() {}

    /** Changes the statistics too. Gives whether anything changed. */
    static boolean widen(IrModule module, Settings settings, Statistics statistics) {
        boolean changed = false;
        for (Operation op : module.walk()) {
            if (op.is(TflArray.CONCATENATION)
                    && Repairs.applies(op, settings.recipe(), Mode.INT8::equals)
                    && Repairs.isPlain(op)
                    && statistics.channels(op.result()) != null
                    && op.result().shape().axis(op.get(ArrayAttrs.AXIS))
                            == op.result().rank() - 1
                    && op.operands().stream().allMatch(part -> statistics.channels(part) != null)
                    && op.result().uses().stream().allMatch(NarrowParts::weighsEachChannel))
                changed |= widen(op, statistics);
        }
        return changed;
    }

    private static boolean weighsEachChannel(Use use) {
        Operation layer = use.user();
        if (!layer.is(TflNn.FULLY_CONNECTED) && !layer.is(TflNn.CONV_2D)) return false;
        Value weights = layer.operand(Linear.WEIGHTS);
        return layer.operand(0) == use.value()
                && weights.constant() != null
                && weights.element() == DType.F32
                && weights.hasOneUse()
                && weights.shape().dim(-1) == use.value().shape().dim(-1);
    }

    private static boolean widen(Operation concat, Statistics statistics) {
        double[] sizes = concat.operands().stream()
                .mapToDouble(part -> size(statistics.extremes(part)))
                .toArray();
        double whole = Arrays.stream(sizes).max().orElse(0);
        if (Arrays.stream(sizes).noneMatch(size -> size > 0 && size * WORTHWHILE <= whole)) return false;
        List<Operation> layers = concat.result().uses().stream().map(Use::user).toList();
        int[] partOf = IntStream.range(0, sizes.length)
                .flatMap(part -> IntStream.generate(() -> part)
                        .limit(concat.operand(part).shape().dim(-1)))
                .toArray();
        double[] peaks = new double[sizes.length];
        for (Operation layer : layers) {
            float[] weights = weightsOf(layer).floats();
            for (int i = 0; i < weights.length; i++) {
                int part = partOf[i % partOf.length];
                peaks[part] = Math.max(peaks[part], Math.abs(weights[i]));
            }
        }
        // A part grows no wider than the widest, and its weights shrink no smaller than that one's.
        double least = peaks[Arrays.stream(sizes).boxed().toList().indexOf(whole)];
        float[] factors = new float[partOf.length];
        Arrays.fill(factors, 1);
        Builder b = new Builder(Tfl.CONST, concat);
        boolean changed = false;
        for (int part = 0, start = 0; part < sizes.length; part++) {
            Value narrow = concat.operand(part);
            int end = start + (int) narrow.shape().dim(-1);
            float factor = (float) Math.min(whole / sizes[part], peaks[part] / least);
            if (factor >= WORTHWHILE && sizes[part] > 0 && Float.isFinite(factor)) {
                Arrays.fill(factors, start, end, factor);
                Value wide = b.call(TflMath.MUL, narrow, Repairs.number(factor));
                statistics.copy(narrow, wide);
                statistics.rescale(wide, Arrays.copyOfRange(factors, start, end));
                concat.setOperand(part, wide);
                changed = true;
            }
            start = end;
        }
        if (!changed) return false;
        statistics.rescale(concat.result(), factors);
        Tensor divisors = Tensor.ofFloats(Shape.of(factors.length), factors);
        for (Operation layer : layers)
            layer.setOperand(
                    Linear.WEIGHTS,
                    b.constant(b.op(TflMath.DIV, weightsOf(layer), divisors).evaluate()));
        return true;
    }

    private static Tensor weightsOf(Operation layer) {
        return Objects.requireNonNull(layer.operand(Linear.WEIGHTS).constant());
    }

    private static double size(@Nullable Range range) {
        return range == null ? 0 : Math.max(range.high(), -range.low());
    }
}
