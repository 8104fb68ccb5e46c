package dev.tenon.tensorflow.reference;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import java.util.Arrays;
import java.util.List;

/** Reference loops of the ops on diagonals. Diagonal {@code d} of a matrix is where column minus row is {@code d}. */
final class BandLoops {
    private BandLoops() {}

    static void declare() {
        Loops.add(BandLoops::diag, "Diag");
        Loops.add(BandLoops::diagPart, "DiagPart");
        Loops.add(BandLoops::bandPart, "MatrixBandPart");
        Loops.add(BandLoops::make, "MatrixDiagV2", "MatrixDiagV3");
        Loops.add(BandLoops::extract, "MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3");
        Loops.add(BandLoops::set, "MatrixSetDiagV2", "MatrixSetDiagV3");
    }

    /** How the diagonals from {@code high} down to {@code low} of some matrices are packed into rows of equal length. */
    private record Band(int low, int high, int rows, int columns, String align) {
        static Band of(Call c, long[] range, long rows, long columns) {
            String align = c.op().name().endsWith("V3") ? c.get(TfCompositeArray.ALIGN) : "LEFT_LEFT";
            return new Band((int) range[0], (int) range[range.length - 1], (int) rows, (int) columns, align);
        }

        int longest() {
            return Math.min(rows + Math.min(high, 0), columns - Math.max(low, 0));
        }

        /** Where an element of the matrices is among the packed ones, or -1. */
        int packed(int at) {
            int row = at / columns % rows;
            int column = at % columns;
            int d = column - row;
            if (d < low || d > high) return -1;
            boolean left = (d >= 0 && align.startsWith("LEFT")) || (d <= 0 && align.endsWith("LEFT"));
            int slack = left ? 0 : longest() - Math.min(rows + Math.min(d, 0), columns - Math.max(d, 0));
            return (at / columns / rows * (high - low + 1) + high - d) * longest() + slack + Math.min(row, column);
        }
    }

    private static List<Tensor> diag(Call c) {
        int size = c.tensor(0).length();
        return List.of(Elements.pickOrZero(
                c.shape(0).concat(c.shape(0)), at -> at / size == at % size ? at % size : -1, c.tensor(0)));
    }

    private static List<Tensor> diagPart(Call c) {
        Shape half = c.shape(0).slice(0, c.shape(0).rank() / 2);
        return List.of(Elements.pick(half, at -> at * (Tensor.lengthOf(half) + 1), c.tensor(0)));
    }

    private static List<Tensor> bandPart(Call c) {
        long below = c.tensor(1).asLong();
        long above = c.tensor(2).asLong();
        Band band = Band.of(
                c,
                new long[] {below < 0 ? -c.dim(0, -2) : -below, above < 0 ? c.dim(0, -1) : above},
                c.dim(0, -2),
                c.dim(0, -1));
        return List.of(Elements.pickOrZero(
                c.shape(0),
                at -> {
                    int d = at % band.columns - at / band.columns % band.rows;
                    return d < band.low || d > band.high ? -1 : at;
                },
                c.tensor(0)));
    }

    private static List<Tensor> make(Call c) {
        long[] range = c.longs(1);
        long high = range[range.length - 1];
        long leastRows = c.dim(0, -1) - Math.min(high, 0);
        long leastColumns = c.dim(0, -1) + Math.max(range[0], 0);
        long rows = c.tensor(2).asLong();
        long columns = c.tensor(3).asLong();
        if (rows < 0 && columns < 0) leastRows = leastColumns = Math.max(leastRows, leastColumns);
        Band band = Band.of(c, range, rows < 0 ? leastRows : rows, columns < 0 ? leastColumns : columns);
        Shape batch = c.shape(0).slice(0, c.shape(0).rank() - (range[0] == high ? 1 : 2));
        return List.of(Elements.pickOr(
                c.tensor(4), batch.concat(Shape.of(band.rows, band.columns)), band::packed, c.tensor(0)));
    }

    private static List<Tensor> extract(Call c) {
        Tensor x = c.tensor(0);
        boolean main = c.operands().size() == 1;
        Band band = Band.of(c, main ? new long[1] : c.longs(1), c.dim(0, -2), c.dim(0, -1));
        Shape shape = x.shape()
                .slice(0, x.rank() - 2)
                .concat(
                        band.low == band.high
                                ? Shape.of(band.longest())
                                : Shape.of(band.high - band.low + 1, band.longest()));
        int[] sources = new int[Tensor.lengthOf(shape)];
        Arrays.fill(sources, -1);
        for (int at = 0; at < x.length(); at++) if (band.packed(at) >= 0) sources[band.packed(at)] = at;
        return List.of(Elements.pickOr(
                main ? Elements.zeros(x.dtype(), Shape.SCALAR) : c.tensor(2), shape, at -> sources[at], x));
    }

    private static List<Tensor> set(Call c) {
        Tensor x = c.tensor(0);
        Band band = Band.of(c, c.longs(2), c.dim(0, -2), c.dim(0, -1));
        return List.of(Elements.pick(
                x.shape(), at -> band.packed(at) < 0 ? at : x.length() + band.packed(at), x, c.tensor(1)));
    }
}
