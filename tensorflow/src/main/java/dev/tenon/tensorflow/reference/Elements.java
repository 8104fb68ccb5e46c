package dev.tenon.tensorflow.reference;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.LongStream;

/** Moves elements of any type about. */
final class Elements {
    private Elements() {}

    static Tensor evaluate(OpDef def, DType result, List<Tensor> operands) {
        return def.semantics()
                .evaluate(Inference.of(def, Attributes.EMPTY, operands, List.of(TensorType.unranked(result))))
                .getFirst();
    }

    static Tensor evaluate(OpDef def, Tensor... operands) {
        return evaluate(def, operands[0].dtype(), List.of(operands));
    }

    static Tensor cast(Tensor x, DType dtype) {
        return x.dtype() == dtype ? x : evaluate(TfMath.CAST, dtype, List.of(x));
    }

    static Tensor zeros(DType dtype, Shape shape) {
        TensorType scalar = TensorType.of(dtype);
        return Tensor.splat(
                shape,
                dtype == DType.STRING
                        ? Tensor.ofStrings(scalar, List.of(new byte[0]))
                        : Tensor.of(scalar, MemorySegment.ofArray(new byte[dtype.bytes()])));
    }

    static Tensor broadcast(Tensor x, Shape shape) {
        return evaluate(TfArray.BROADCAST_TO, x, Tensor.ints(shape.dims()));
    }

    /** Joins along the first axis. */
    static Tensor concat(List<Tensor> parts) {
        if (parts.size() == 1) return parts.getFirst();
        List<Tensor> operands = new ArrayList<>(parts);
        operands.add(Tensor.scalar(DType.I32, 0));
        return evaluate(TfArray.CONCAT_V2, parts.getFirst().dtype(), operands);
    }

    static Tensor rows(Tensor x, Tensor indices) {
        for (long index : indices.longs()) checkIndex(index, x.shape().dim(0));
        return evaluate(TfArray.GATHER_V2, x, indices, Tensor.scalar(DType.I32, 0));
    }

    static Tensor row(Tensor x, long index) {
        return rows(x, Tensor.scalar(DType.I32, (double) index));
    }

    /** A tensor whose every element is the one that {@code source} numbers, counting through the tensors in turn. */
    static Tensor pick(Shape shape, IntUnaryOperator source, Tensor... from) {
        long[] indices = new long[Tensor.lengthOf(shape)];
        Arrays.setAll(indices, source::applyAsInt);
        Tensor all = concat(
                Arrays.stream(from).map(part -> part.reshape(part.size())).toList());
        return rows(all, Tensor.ints(indices)).reshape(shape);
    }

    /** As {@link #pick}, with -1 for the one element of {@code filler}. */
    static Tensor pickOr(Tensor filler, Shape shape, IntUnaryOperator source, Tensor from) {
        return pick(shape, i -> source.applyAsInt(i) + 1, filler, from);
    }

    static Tensor pickOrZero(Shape shape, IntUnaryOperator source, Tensor from) {
        return pickOr(zeros(from.dtype(), Shape.SCALAR), shape, source, from);
    }

    /** The position of each element. */
    static Tensor positions(Shape shape) {
        return Tensor.ofLongs(
                DType.I32, shape, LongStream.range(0, Tensor.lengthOf(shape)).toArray());
    }

    static int checkIndex(long index, long size) {
        if (index < 0 || index >= size) throw new InvalidOpException("index " + index + " is not in [0, " + size + ")");
        return (int) index;
    }

    /** The number of elements in one step along an axis. */
    static int pitch(Shape shape, int axis) {
        return Tensor.lengthOf(shape.slice(axis + 1, shape.rank()));
    }
}
