package dev.tenon.runtime.quantized;

import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Window;
import dev.tenon.lite.ops.TflNn;
import java.util.List;

/** Which pixel of an image lies under each tap of a window, for each pixel of the result. */
final class Taps {
    static final int PADDING = -1;

    private final int height;
    private final int width;
    private final int[] rows;
    private final int[] columns;
    private final int imageWidth;
    private final int imagePixels;
    private final int resultWidth;
    private final int resultHeight;

    /** A transposed window slides over the result, and not over the images. */
    Taps(Window window, Shape images, Shape result, boolean transposed) {
        height = (int) window.axis(0).size();
        width = (int) window.axis(1).size();
        resultHeight = (int) result.dim(1);
        resultWidth = (int) result.dim(2);
        imageWidth = (int) images.dim(2);
        imagePixels = (int) images.dim(1) * imageWidth;
        rows = along(window.axis(0), images.dim(1), resultHeight, transposed);
        columns = along(window.axis(1), imageWidth, resultWidth, transposed);
    }

    /** The window of an op, on operands of the shapes that they have now. */
    static Window windowOf(Operation op, long height, long width) {
        Padding padding = op.get(TflNn.PADDING);
        return new Window(
                List.of(
                        new Window.Axis(height, op.get(TflNn.STRIDE_H), op.get(TflNn.DILATION_H), padding),
                        new Window.Axis(width, op.get(TflNn.STRIDE_W), op.get(TflNn.DILATION_W), padding)),
                false);
    }

    private static int[] along(Window.Axis axis, long length, int places, boolean transposed) {
        int size = (int) axis.size();
        int[] under = new int[Tensor.lengthOf(Shape.of(places, size))];
        long before = axis.padBefore(transposed ? places : length);
        for (int i = 0; i < under.length; i++) {
            long offset = i % size * axis.dilation() - before;
            long at = i / size * axis.stride() + offset;
            if (transposed) at = (i / size - offset) % axis.stride() == 0 ? (i / size - offset) / axis.stride() : -1;
            under[i] = at >= 0 && at < length ? (int) at : PADDING;
        }
        return under;
    }

    int count() {
        return Tensor.lengthOf(Shape.of(height, width));
    }

    /** Gives each tap's pixel or {@link #PADDING}. Pixels count through the batch. */
    void under(int resultPixel, int[] pixels) {
        int x = resultPixel % resultWidth;
        int y = resultPixel / resultWidth % resultHeight;
        int first = resultPixel / resultWidth / resultHeight * imagePixels;
        for (int i = 0, tap = 0; i < height; i++) {
            int row = rows[y * height + i];
            for (int j = 0; j < width; j++) {
                int column = columns[x * width + j];
                pixels[tap++] = (row | column) < 0 ? PADDING : first + row * imageWidth + column;
            }
        }
    }
}
