package dev.tenon.kernels;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.util.Arrays;

/** Walks a broadcast result in the longest runs along which each operand either advances or stands still. */
final class BroadcastRuns {
    /** Of the merged axes, innermost first. */
    private final int[] sizes;

    private final int[][] strides;
    private final int[] position;
    private final int[] offsets;
    private int axes;

    /** Starts at the first run. */
    BroadcastRuns(Shape result, Shape... operands) {
        int most = result.rank() + 1;
        sizes = new int[most];
        position = new int[most];
        strides = new int[operands.length][most];
        offsets = new int[operands.length];
        sizes[0] = 1;
        int[] inner = new int[operands.length];
        Arrays.fill(inner, 1);
        int previous = -1;
        for (int fromEnd = 1; fromEnd < most; fromEnd++) {
            int size = (int) result.dim(-fromEnd);
            if (size == 1) continue;
            int advancing = 0;
            for (int k = 0; k < operands.length; k++) {
                if (fromEnd <= operands[k].rank() && operands[k].dim(-fromEnd) != 1) advancing |= 1 << k;
            }
            if (advancing != previous) sizes[axes++] = 1;
            sizes[axes - 1] *= size;
            for (int k = 0; k < operands.length; k++) {
                if ((advancing >> k & 1) == 0) continue;
                if (advancing != previous) strides[k][axes - 1] = inner[k];
                inner[k] *= size;
            }
            previous = advancing;
        }
    }

    /** For each element of the result, the index of the operand's element that it is made from. */
    static int[] sources(Shape result, Shape operand) {
        int[] sources = new int[Tensor.lengthOf(result)];
        BroadcastRuns runs = new BroadcastRuns(result, operand);
        for (int at = 0; at < sources.length; runs.next()) {
            int from = runs.offset(0), step = runs.step(0);
            for (int end = at + runs.length(); at < end; from += step) sources[at++] = from;
        }
        return sources;
    }

    int length() {
        return sizes[0];
    }

    /** Where the current run starts in an operand. */
    int offset(int operand) {
        return offsets[operand];
    }

    /** 1 if the operand advances within a run, else 0. */
    int step(int operand) {
        return strides[operand][0];
    }

    void next() {
        for (int axis = 1; axis < axes; axis++) {
            boolean wraps = ++position[axis] == sizes[axis];
            for (int k = 0; k < offsets.length; k++) offsets[k] += strides[k][axis] * (wraps ? 1 - sizes[axis] : 1);
            if (!wraps) return;
            position[axis] = 0;
        }
    }
}
