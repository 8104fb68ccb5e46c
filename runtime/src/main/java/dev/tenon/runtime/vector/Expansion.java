package dev.tenon.runtime.vector;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.runtime.gemm.Pointwise;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The 1x1 convolution, and its curve, at the head of a {@link DepthwiseChain}. */
record Expansion(Pointwise convolution, @Nullable Curve curve) {
    static @Nullable Expansion of(Operation op) {
        if (op.operandCount() <= DepthwiseChain.EXPANSION) return null;
        Tensor filter =
                Objects.requireNonNull(op.operand(DepthwiseChain.EXPANSION).constant());
        Tensor bias =
                Objects.requireNonNull(op.operand(DepthwiseChain.EXPANSION + 1).constant());
        return new Expansion(
                new Pointwise(filter, bias, op.get(DepthwiseChain.EXPANSION_ACTIVATION)),
                op.has(DepthwiseChain.EXPANSION_CURVE) ? op.get(DepthwiseChain.EXPANSION_CURVE) : null);
    }

    /** The latest lines of the result, for one thread. Lines count through the batch, and take the slots in turn. */
    final class Ring {
        final float[] floats;
        private final int slots;
        private final int pitch;
        private final int first;
        private final Pointwise.Strip[] lines;

        /** For the lines from {@code first} to before {@code end}. */
        Ring(int slots, int width, int channels, int first, int end) {
            this.slots = slots;
            this.first = first;
            pitch = width * channels;
            floats = new float[slots * pitch];
            lines = new Pointwise.Strip[end - first];
            Arrays.setAll(lines, i -> convolution.strip(width, (first + i) * width, (first + i) % slots * width));
        }

        void compute(float[] x, int line) {
            lines[line - first].run(x, floats);
            int start = line % slots * pitch;
            if (curve != null) curve.applyInPlace(floats, start, start + pitch);
        }
    }
}
