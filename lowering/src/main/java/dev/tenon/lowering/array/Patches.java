package dev.tenon.lowering.array;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.tensorflow.ops.TfCompositeArray;
import java.util.List;

/** Takes the windows of an image as one gather of its pixels. */
final class Patches {
    /** How the windows lie along one axis of the image. */
    private record Axis(long size, long window, long stride, long rate, boolean same) {
        static Axis of(Match m, int axis) {
            long size = m.operand(0).shape().dim(axis);
            m.require(size != Shape.UNKNOWN, "the image's height and width must be known");
            return new Axis(
                    size,
                    item(m, TfCompositeArray.KSIZES, axis),
                    item(m, TfCompositeArray.STRIDES, axis),
                    item(m, TfCompositeArray.RATES, axis),
                    m.get(TfCompositeArray.PADDING).equals("SAME"));
        }

        private static long item(Match m, Attr<List<Long>> attr, int axis) {
            List<Long> items = m.get(attr);
            m.require(items.size() == 4 && items.get(axis) > 0, attr + " must be four positive numbers");
            return items.get(axis);
        }

        long span() {
            return (window - 1) * rate + 1;
        }

        long count() {
            return Math.max(0, Math.ceilDiv(same ? size : size - span() + 1, stride));
        }

        /** The pixel at one place in one window, or -1 if that is in the padding. */
        long pixel(long number, long place) {
            long before = same ? Math.max(0, (count() - 1) * stride + span() - size) / 2 : 0;
            long pixel = number * stride + place * rate - before;
            return pixel >= 0 && pixel < size ? pixel : -1;
        }
    }

    private Patches() {}

    static Outcome extract(Match m) {
        Value image = m.operand(0);
        m.require(image.rank() == 4, "its input must have four axes");
        Axis rows = Axis.of(m, 1);
        Axis columns = Axis.of(m, 2);
        Shape shape = Shape.of(rows.count(), columns.count(), rows.window * columns.window);
        long[] pixels = new long[Tensor.lengthOf(shape)];
        for (int i = 0; i < pixels.length; i++) {
            long window = i / shape.dim(2);
            long place = i % shape.dim(2);
            long row = rows.pixel(window / shape.dim(1), place / columns.window);
            long column = columns.pixel(window % shape.dim(1), place % columns.window);
            pixels[i] = row < 0 || column < 0 ? -1 : row * columns.size + column;
        }
        Value patches = Dims.lookUp(
                m, Dims.merge(m, image, 1, 3), 1, Tensor.ints(pixels).reshape(shape), Dims.zero(image.dtype()));
        return m.replaceWith(Dims.merge(m, patches, 3, 5));
    }
}
