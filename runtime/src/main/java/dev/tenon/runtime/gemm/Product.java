package dev.tenon.runtime.gemm;

import java.util.Arrays;
import java.util.List;

/** One matrix product, whose rows count from {@code leftAt} on the left and from {@code resultAt} in the result. */
record Product(Rows rows, int leftAt, Panels right, int resultAt) {
    /** Fetching a weight from memory takes about as long as this many multiplications. */
    static final int FETCH_COST = 20;

    /** The floats of a right side that can stay in the second-level cache while the rows go by. */
    private static final int CACHED_RIGHT = 96 * 1024;

    /** The floats of the rows that a block reads and writes, if it goes through a right side that is cached. */
    private static final int BLOCK_FLOATS = 8 * 1024;

    /** The floats of the rows that stay in that cache while the panels of a larger right side go by. */
    private static final int CACHED_LEFT = 256 * 1024;

    /** The fewest tiles that repay the fetching of a panel. */
    private static final int MIN_TILES = 8;

    /** Cuts the product into blocks that suit the caches, and into at least {@code wanted} if it can. */
    void cut(int wanted, List<Block> blocks) {
        if (rows.count == 0 || right.count == 0) return;
        int tiles = Math.ceilDiv(rows.count, Rows.TILE);
        int bands, strips;
        if (right.size > CACHED_RIGHT || (tiles < 2 * wanted && tiles < right.count * 4)) {
            strips = right.size > CACHED_RIGHT ? right.count : Math.min(wanted, right.count);
            // The patches of a convolution overlap, so a row adds about one run to the cache.
            int height = Math.max(MIN_TILES, CACHED_LEFT / Rows.TILE / Math.max(1, rows.runLength));
            bands = Math.max(Math.ceilDiv(tiles, height), Math.ceilDiv(wanted, strips));
        } else {
            strips = 1;
            int height = Math.max(MIN_TILES, BLOCK_FLOATS / Rows.TILE / (rows.runLength + right.columns));
            bands = Math.max(Math.ceilDiv(tiles, height), wanted);
        }
        bands = Math.min(bands, tiles);
        int[] to = right.isNarrow() ? tileOnly() : rows.to;
        for (int band = 0; band < bands; band++) {
            int first = share(tiles, band, bands) * Rows.TILE;
            int end = Math.min(share(tiles, band + 1, bands) * Rows.TILE, rows.count);
            for (int i = 0; i < strips; i++) {
                blocks.add(new Block(
                        this, first, end, share(right.count, i, strips), share(right.count, i + 1, strips), to));
            }
        }
    }

    /** The places of the rows in a buffer that holds one tile of one vector. */
    private int[] tileOnly() {
        int[] to = new int[rows.to.length];
        Arrays.setAll(to, row -> row % Rows.TILE * Panels.LANES);
        return to;
    }

    /** Where one of some nearly equal parts begins. */
    static int share(int total, int index, int parts) {
        return (int) ((long) total * index / parts);
    }
}
