package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.Arrays;
import java.util.List;

/**
 * The bits that XLA makes from a state, whose first word is the key and whose others count. The generators are those
 * of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3". The default is Philox, as on XLA's CPU.
 */
public enum RandomBits implements Semantics {
    GENERATOR;

    private static final int[] ROTATIONS = {13, 15, 26, 6, 17, 29, 16, 24};

    @Override
    public void infer(Inference op) {
        op.require(op.operandCount() == 1 && op.dtype(0).isInteger(), "the operand must be one state of integers");
        if (op.declared(1).element() instanceof DType bits)
            op.require(bits.isInteger() || bits.isFloat(), "the output must be of integers or floats");
        op.require(op.declared(1).shape().isStatic(), "the output must have a static shape");
        op.get(HloAttrs.RNG_ALGORITHM);
        op.result(op.type(0));
        op.result(op.declared(1));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        long words = op.shape(0).size();
        if (!(op.resultType(1).element() instanceof DType)) return false;
        return op.dtype(0).bytes() == Long.BYTES
                && op.shape(0).rank() == 1
                && (words == 2 || (words == 3 && !isThreeFry(op)));
    }

    @Override
    public void rejectValues(Inference op) {
        if (op.resultType(1).element() instanceof DType)
            throw new InvalidOpException("the state must be two words of 64 bits, or three for Philox");
    }

    private static boolean isThreeFry(Inference op) {
        return op.get(HloAttrs.RNG_ALGORITHM) == HloEnum.RngAlgorithm.THREE_FRY;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        long[] state = op.tensor(0).longs();
        TensorType type = op.resultType(1);
        int width = type.dtype().bytes();
        long[] bits = isThreeFry(op)
                ? threeFry(state, type.shape(), width == Long.BYTES)
                : philox(state, type.shape(), width == Long.BYTES);
        return List.of(
                Tensor.ofLongs(op.dtype(0), op.shape(0), state),
                Tensor.ofLongs(Picking.signed(width), type.shape(), bits).reinterpret(type));
    }

    /** A draw is one wide element, or two narrow ones that are neighbours along the {@link #pairedAxis}. */
    private static long[] threeFry(long[] state, Shape shape, boolean wide) {
        long[] bits = new long[Tensor.lengthOf(shape)];
        if (wide || shape.rank() == 0) {
            Arrays.setAll(bits, _ -> threeFry(state[0], state[1]++));
            return bits;
        }
        int axis = pairedAxis(shape), length = (int) shape.dim(axis);
        int stride = Tensor.lengthOf(shape.slice(axis + 1, shape.rank()));
        for (int i = 0; i < bits.length; i++) {
            int along = i / stride % length;
            if (along % 2 != 0) continue;
            bits[i] = threeFry(state[0], state[1]++);
            if (along + 1 < length) bits[i + stride] = bits[i] >>> 32;
        }
        return bits;
    }

    /** The first axis of even size, or else the longest. */
    private static int pairedAxis(Shape shape) {
        int longest = 0;
        for (int axis = 0; axis < shape.rank(); axis++) {
            if (shape.dim(axis) % 2 == 0) return axis;
            if (shape.dim(axis) > shape.dim(longest)) longest = axis;
        }
        return longest;
    }

    private static long threeFry(long key, long counter) {
        int[] keys = {(int) key, (int) (key >>> 32), (int) (key ^ key >>> 32) ^ 0x1BD11BDA};
        int x = (int) counter + keys[0], y = (int) (counter >>> 32) + keys[1];
        for (int round = 1; round <= 20; round++) {
            x += y;
            y = Integer.rotateLeft(y, ROTATIONS[(round - 1) % 8]) ^ x;
            if (round % 4 != 0) continue;
            x += keys[round / 4 % 3];
            y += keys[(round / 4 + 1) % 3] + round / 4;
        }
        return Integer.toUnsignedLong(x) | (long) y << 32;
    }

    /** A draw is two wide elements or four narrow ones. In a state of two words, the key is also the counter's top half. */
    private static long[] philox(long[] state, Shape shape, boolean wide) {
        long[] bits = new long[Tensor.lengthOf(shape)];
        long high = state[2 % state.length];
        for (int at = 0; at < bits.length; ) {
            long[] draw = philox(state[0], state[1], high);
            if (++state[1] == 0) high++;
            for (int i = 0; i < 4 && at < bits.length; i += wide ? 2 : 1) bits[at++] = draw[i / 2] >>> (i % 2 * 32);
        }
        if (state.length == 3) state[2] = high;
        return bits;
    }

    private static long[] philox(long key, long low, long high) {
        for (int round = 0; round < 10; round++) {
            long first = (low & 0xFFFFFFFFL) * 0xD2511F53L, second = (high & 0xFFFFFFFFL) * 0xCD9E8D57L;
            int lowKey = (int) key + round * 0x9E3779B9, highKey = (int) (key >>> 32) + round * 0xBB67AE85;
            low = Long.rotateLeft(second, 32) ^ low >>> 32 ^ Integer.toUnsignedLong(lowKey);
            high = Long.rotateLeft(first, 32) ^ high >>> 32 ^ Integer.toUnsignedLong(highKey);
        }
        return new long[] {low, high};
    }
}
