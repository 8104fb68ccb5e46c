package dev.tenon.runtime.gemm;

import java.util.ArrayList;
import java.util.List;

/** A matrix product outside any model, on the caller's thread. All three matrices are row-major. */
public final class Gemm {
    private Gemm() {}

    /** No size may be zero. {@code flipRight} says that the right side is stored transposed. */
    public static float[] multiply(float[] left, float[] right, boolean flipRight, int rows, int depth, int columns) {
        Panels panels = new Panels(
                flipRight ? Panels.Source.byColumns(0, depth, columns, 0) : Panels.Source.byRows(0, depth, columns));
        panels.pack(right, null);
        List<Block> blocks = new ArrayList<>();
        new Product(Rows.dense(rows, depth, columns), 0, panels, 0).cut(1, blocks);
        float[] result = new float[Math.multiplyExact(rows, columns)];
        for (Block block : blocks) block.run(left, result, Epilogue.NONE, null);
        return result;
    }
}
