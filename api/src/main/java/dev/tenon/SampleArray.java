package dev.tenon;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;

/** An array that holds samples, and is read from front to back. */
interface SampleArray {
    TensorType type();

    /** As many of the next elements as fill this shape. */
    Tensor next(Shape shape);

    static SampleArray of(Tensor whole) {
        return new SampleArray() {
            private int position;

            @Override
            public TensorType type() {
                return whole.type();
            }

            @Override
            public Tensor next(Shape shape) {
                if (shape.size() == whole.size()) return whole.reshape(shape);
                int from = position;
                position += Tensor.lengthOf(shape);
                TensorType type = whole.type().with(shape);
                if (whole.dtype() == DType.STRING)
                    return Tensor.ofStrings(type, whole.strings().subList(from, position));
                long width = whole.dtype().bytes();
                return Tensor.of(type, whole.data().asSlice(from * width, shape.size() * width));
            }
        };
    }
}
