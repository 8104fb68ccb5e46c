package dev.tenon.lowering.nn;

import static dev.tenon.tensorflow.ops.TfMath.ADD_V2;
import static dev.tenon.tensorflow.ops.TfMath.MUL;
import static dev.tenon.tensorflow.ops.TfMath.SUB;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfImage;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Expands CropAndResize into gathers from the list of all pixels. */
final class Crops {
    private final Match m;
    private final Value pixels;
    private final Value width;

    /** The first row of each box's image, counted through the batch. */
    private final Value firstRow;

    private Crops(Match m) {
        this.m = m;
        Value images = Moves.cast(m, m.operand(0), DType.F32);
        Length count = Length.of(images, 0).times(Length.of(images, 1)).times(Length.of(images, 2));
        pixels = Moves.reshape(m, images, count, Length.of(images, 3));
        width = Length.of(images, 2).emit(m);
        firstRow = m.call(
                MUL,
                m.call(TfArray.RESHAPE, m.operand(2), Tensor.ints(-1, 1, 1)),
                Length.of(images, 1).emit(m));
    }

    static Outcome expand(Match m) {
        return m.replaceWith(new Crops(m).crops());
    }

    private Value crops() {
        long[] size = m.requireConstant(m.operand(3), "the size of the crops").longs();
        List<Value> edges = Moves.split(m, m.call(TfArray.RESHAPE, m.operand(1), Tensor.ints(-1, 1, 4)), 4);
        Value lastRow = last(1);
        Value lastColumn = last(2);
        Value wantedY = positions(edges.get(0), edges.get(2), lastRow, Shape.of(size[0], 1));
        Value wantedX = positions(edges.get(1), edges.get(3), lastColumn, Shape.of(size[1]));
        Value y = m.call(TfMath.MINIMUM, m.call(TfMath.RELU, wantedY), lastRow);
        Value x = m.call(TfMath.MINIMUM, m.call(TfMath.RELU, wantedX), lastColumn);
        Value inside = m.call(TfMath.LOGICAL_AND, m.call(TfMath.EQUAL, y, wantedY), m.call(TfMath.EQUAL, x, wantedX));
        Value sampled = m.get(TfImage.METHOD).equals("nearest")
                ? pixelsAt(nearest(y), nearest(x))
                : interpolate(y, row -> interpolate(x, column -> pixelsAt(row, column)));
        return m.call(
                TfMath.SELECT_V2, Moves.expandDims(m, inside, 3), sampled, real(m.get(TfImage.EXTRAPOLATION_VALUE)));
    }

    private Value last(int axis) {
        return m.call(SUB, Moves.cast(m, Length.of(m.operand(0), axis).emit(m), DType.F32), real(1));
    }

    /** In TensorFlow's order of operations, since rounding decides whether the last sample is inside the image. */
    private Value positions(Value from, Value to, Value last, Shape samples) {
        int count = (int) samples.size();
        if (count == 1) return m.call(MUL, m.call(MUL, m.call(ADD_V2, from, to), real(0.5)), last);
        Value step = m.call(TfMath.REAL_DIV, m.call(MUL, m.call(SUB, to, from), last), real(count - 1));
        Tensor steps =
                Tensor.ofLongs(DType.F32, samples, LongStream.range(0, count).toArray());
        return m.call(ADD_V2, m.call(MUL, from, last), m.call(MUL, steps, step));
    }

    private Value nearest(Value position) {
        return m.call(TfMath.FLOOR, m.call(ADD_V2, position, real(0.5)));
    }

    private Value interpolate(Value position, Function<Value, Value> sample) {
        Value below = m.call(TfMath.FLOOR, position);
        Value low = sample.apply(below);
        Value high = sample.apply(m.call(TfMath.CEIL, position));
        Value fraction = Moves.expandDims(m, m.call(SUB, position, below), 3);
        return m.call(ADD_V2, low, m.call(MUL, m.call(SUB, high, low), fraction));
    }

    private Value pixelsAt(Value y, Value x) {
        Value row = m.call(ADD_V2, firstRow, Moves.cast(m, y, DType.I32));
        return Moves.gather(m, pixels, m.call(ADD_V2, m.call(MUL, row, width), Moves.cast(m, x, DType.I32)), 0);
    }

    private static Tensor real(double value) {
        return Tensor.scalar(DType.F32, value);
    }
}
