package dev.tenon.lowering.array;

import static dev.tenon.lowering.emit.Row.expand;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.emit.Indices;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Expands the ops on the diagonals of matrices. A band that no builtin handles is gathered through a table. */
final class MatrixRules {
    static final List<Rule> RULES = List.of(
            expand(TfCompositeArray.MATRIX_BAND_PART, MatrixRules::bandPart),
            expand(TfCompositeArray.DIAG, MatrixRules::tensorDiag),
            expand(TfCompositeArray.DIAG_PART, MatrixRules::tensorDiagPart),
            expand(TfCompositeArray.MATRIX_DIAG_PART, m -> m.replaceWith(mainDiagonal(m, m.operand(0)))),
            Rule.of(
                    "expand-banded-matrix",
                    List.of(TfCompositeArray.MATRIX_DIAG_V2, TfCompositeArray.MATRIX_DIAG_V3),
                    MatrixRules::make),
            Rule.of(
                    "expand-get-band",
                    List.of(TfCompositeArray.MATRIX_DIAG_PART_V2, TfCompositeArray.MATRIX_DIAG_PART_V3),
                    MatrixRules::get),
            Rule.of(
                    "expand-set-band",
                    List.of(TfCompositeArray.MATRIX_SET_DIAG_V2, TfCompositeArray.MATRIX_SET_DIAG_V3),
                    MatrixRules::set));

    /** The diagonals from {@code low} to {@code high}, stored as rows of one length, the highest first. */
    private record Band(long low, long high, String align) {
        static Band of(Match m, int operand) {
            long[] k = m.requireConstant(m.operand(operand), "k").longs();
            m.require(k.length == 1 || (k.length == 2 && k[0] <= k[1]), "k must be a diagonal or a range of them");
            boolean aligned = m.root().name().endsWith("V3");
            return new Band(k[0], k[k.length - 1], aligned ? m.get(TfCompositeArray.ALIGN) : "LEFT_LEFT");
        }

        boolean isMain() {
            return low == 0 && high == 0;
        }

        /** The shape in which the band of one matrix is stored. */
        Shape stored(Shape matrix) {
            long longest = Math.min(matrix.dim(0) + Math.min(high, 0), matrix.dim(1) - Math.max(low, 0));
            return low == high ? Shape.of(longest) : Shape.of(high - low + 1, longest);
        }

        /** For each element of a matrix, its place in the stored band, or -1. */
        long[] places(Shape matrix) {
            long rows = matrix.dim(0);
            long columns = matrix.dim(1);
            long longest = stored(matrix).dim(-1);
            long[] places = new long[Tensor.lengthOf(matrix)];
            for (int i = 0; i < places.length; i++) {
                long diagonal = i % columns - i / columns;
                long length = Math.min(rows + Math.min(diagonal, 0), columns - Math.max(diagonal, 0));
                boolean left = diagonal >= 0 ? align.startsWith("LEFT") : align.endsWith("LEFT");
                long along = Math.min(i % columns, i / columns) + (left ? 0 : longest - length);
                places[i] = diagonal < low || diagonal > high ? -1 : (high - diagonal) * longest + along;
            }
            return places;
        }

        /** The stored band of each matrix as one row. */
        Value flatten(Match m, Value bands, Shape matrix) {
            int axes = stored(matrix).rank();
            int rank = Dims.rank(bands);
            m.require(
                    rank >= axes && bands.shape().slice(rank - axes, rank).isCompatibleWith(stored(matrix)),
                    "the diagonals do not fit the matrix");
            return Dims.merge(m, bands, rank - axes, rank);
        }
    }

    private MatrixRules() {}

    private static Shape matrixOf(Match m, Value x) {
        m.require(
                x.rank() >= 2 && x.shape().dim(-2) >= 0 && x.shape().dim(-1) >= 0,
                "the size of the matrices must be known");
        return x.shape().slice(x.rank() - 2, x.rank());
    }

    private static Value rows(Builder b, Value matrices) {
        return Dims.merge(b, matrices, Dims.rank(matrices) - 2, matrices.rank());
    }

    private static Outcome make(Match m) {
        Band band = Band.of(m, 1);
        Value diagonals = m.operand(0);
        long length = diagonals.shape().dim(-1);
        long rows = m.requireConstant(m.operand(2), "the number of rows").asLong();
        long columns = m.requireConstant(m.operand(3), "the number of columns").asLong();
        boolean square = (rows == -1 || rows == length) && (columns == -1 || columns == length);
        if (band.isMain()
                && square
                && Dims.zero(diagonals.dtype()).equals(m.operand(4).constant())) {
            return m.replaceWith(m.call(TfArray.MATRIX_DIAG, diagonals));
        }
        m.require(length != Shape.UNKNOWN, "the length of the diagonals must be known");
        long leastRows = length - Math.min(band.high, 0);
        long leastColumns = length + Math.max(band.low, 0);
        if (rows == -1 && columns == -1) rows = Math.max(leastRows, leastColumns);
        else if (columns == -1) columns = leastColumns;
        Shape matrix = Shape.of(rows == -1 ? leastRows : rows, columns == -1 ? rows : columns);
        Value stored = band.flatten(m, diagonals, matrix);
        return m.replaceWith(Dims.lookUp(
                m, stored, stored.rank() - 1, Tensor.ints(band.places(matrix)).reshape(matrix), m.operand(4)));
    }

    private static Outcome get(Match m) {
        Band band = Band.of(m, 1);
        Value x = m.operand(0);
        if (band.isMain()) return m.replaceWith(mainDiagonal(m, x));
        Shape matrix = matrixOf(m, x);
        Shape stored = band.stored(matrix);
        m.require(stored.isStatic(), "k is outside the matrix");
        long[] elements = new long[Tensor.lengthOf(stored)];
        Arrays.fill(elements, -1);
        long[] places = band.places(matrix);
        for (int i = 0; i < places.length; i++) if (places[i] >= 0) elements[(int) places[i]] = i;
        return m.replaceWith(
                Dims.lookUp(m, rows(m, x), x.rank() - 2, Tensor.ints(elements).reshape(stored), m.operand(2)));
    }

    private static Outcome set(Match m) {
        Band band = Band.of(m, 2);
        Value x = m.operand(0);
        if (band.isMain()) return m.replaceWith(m.call(TfArray.MATRIX_SET_DIAG, x, m.operand(1)));
        Shape matrix = matrixOf(m, x);
        long[] places = band.places(matrix);
        for (int i = 0; i < places.length; i++) places[i] = places[i] < 0 ? i : places.length + places[i];
        Value both = Dims.concat(m, -1, List.of(rows(m, x), band.flatten(m, m.operand(1), matrix)));
        return m.replaceWith(Dims.gather(m, both, Tensor.ints(places).reshape(matrix), -1));
    }

    private static Value mainDiagonal(Builder b, Value x) {
        Value columns = Dims.size(b, x, -1);
        Value length = b.call(TfMath.MINIMUM, Dims.size(b, x, -2), columns);
        Value elements = b.call(TfMath.MUL, Dims.iota(b, length), b.call(TfMath.ADD_V2, columns, Dims.of(1)));
        return Dims.gather(b, rows(b, x), elements, -1);
    }

    private static Outcome tensorDiag(Match m) {
        List<Input> sizes = Dims.sizes(m, m.operand(0));
        sizes.addAll(List.copyOf(sizes));
        return m.replaceWith(Dims.reshape(m, m.call(TfArray.MATRIX_DIAG, Dims.flatten(m, m.operand(0))), sizes));
    }

    private static Outcome tensorDiagPart(Match m) {
        Value x = m.operand(0);
        List<Input> sizes = Dims.sizes(m, x, 0, Dims.rank(x) / 2);
        Input side = Dims.product(m, sizes);
        return m.replaceWith(Dims.reshape(m, mainDiagonal(m, Dims.reshape(m, x, List.of(side, side))), sizes));
    }

    /** A select, because a product with a mask would keep the infinities that an attention mask holds. */
    private static Outcome bandPart(Match m) {
        Value x = m.operand(0);
        Value row = m.call(TfArray.EXPAND_DIMS, Dims.iota(m, Dims.size(m, x, -2)), Dims.of(1));
        Value column = Dims.iota(m, Dims.size(m, x, -1));
        Value below = within(m, row, column, m.operand(1));
        Value above = within(m, column, row, m.operand(2));
        Value inside = below == null ? above : above == null ? below : m.call(TfMath.LOGICAL_AND, below, above);
        return m.replaceWith(inside == null ? x : m.call(TfMath.SELECT_V2, inside, x, Dims.zero(x.dtype())));
    }

    /** Whether {@code a} exceeds {@code b} by no more than a limit, of which a negative one means none; null if always. */
    private static @Nullable Value within(Match m, Value a, Value b, Value given) {
        Value limit = Indices.int32(m, given);
        Tensor known = limit.constant();
        if (known != null && known.asLong() < 0) return null;
        Value near =
                m.call(TfMath.LESS_EQUAL, known != null && known.asLong() == 0 ? a : m.call(TfMath.SUB, a, limit), b);
        return known != null ? near : m.call(TfMath.LOGICAL_OR, near, m.call(TfMath.LESS, limit, Dims.of(0)));
    }
}
