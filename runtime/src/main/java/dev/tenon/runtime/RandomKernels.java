package dev.tenon.runtime;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.lite.ops.TflControl;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Random draws. Seeds make a session repeatable, but the numbers are not the interpreter's. */
final class RandomKernels {
    private RandomKernels() {}

    static void addTo(Kernels kernels) {
        kernels.add(TflControl.RANDOM_UNIFORM, op -> floats(op, false));
        kernels.add(TflControl.RANDOM_STANDARD_NORMAL, op -> floats(op, true));
        kernels.add(
                TflControl.MULTINOMIAL,
                op -> op.operand(0).element() != DType.F32
                        ? null
                        : frame -> {
                            SplittableRandom random = generator(op, frame);
                            return () -> drawClasses(frame.operand(0), frame.result(), random);
                        });
    }

    private static SplittableRandom generator(Operation op, Frame frame) {
        long seed = op.get(TflControl.SEED);
        long seed2 = op.get(TflControl.SEED2);
        return (SplittableRandom) frame.session()
                .resource(
                        op,
                        () -> (seed | seed2) == 0
                                ? new SplittableRandom()
                                : new SplittableRandom(seed ^ Long.reverse(seed2)));
    }

    private static @Nullable Kernel floats(Operation op, boolean normal) {
        if (op.result().element() != DType.F32) return null;
        return frame -> {
            SplittableRandom random = generator(op, frame);
            Register result = frame.result();
            return () -> {
                float[] out = result.floats();
                for (int i = 0; i < result.size(); i++)
                    out[i] = normal ? (float) random.nextGaussian() : random.nextFloat();
            };
        };
    }

    /** The class whose logit is largest after Gumbel noise is added is a draw from the softmax. */
    private static void drawClasses(Register logits, Register result, SplittableRandom random) {
        int classes = logits.dim(1);
        float[] in = logits.floats();
        for (int i = 0; i < result.size(); i++) {
            int row = i / result.dim(1) * classes;
            int best = 0;
            double highest = Double.NEGATIVE_INFINITY;
            for (int c = 0; c < classes; c++) {
                double score = in[row + c] - Math.log(random.nextExponential());
                if (score > highest) best = c;
                highest = Math.max(highest, score);
            }
            if (result.element() == DType.I64) result.longs()[i] = best;
            else result.ints()[i] = best;
        }
    }
}
