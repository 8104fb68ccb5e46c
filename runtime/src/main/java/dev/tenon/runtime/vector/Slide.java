package dev.tenon.runtime.vector;

import dev.tenon.ir.Shape;
import dev.tenon.kernels.Window;

/** A window along one axis of images of known size: its {@code taps}, and the {@code places} that it takes. */
record Slide(int length, int places, int taps, int stride, int dilation, int before) {
    /** Along the height (0) or the width (1) of NHWC images. */
    static Slide of(Window window, int index, Shape images) {
        Window.Axis axis = window.axis(index);
        long length = images.dim(index + 1);
        return new Slide(
                (int) length,
                (int) axis.steps(length),
                (int) axis.size(),
                (int) axis.stride(),
                (int) axis.dilation(),
                (int) axis.padBefore(length));
    }

    /** Where the first tap of a place is, which may be in the padding. */
    int start(int place) {
        return place * stride - before;
    }

    /** The first tap of a place that is not in the padding. */
    int firstTap(int place) {
        int start = start(place);
        return start >= 0 ? 0 : Math.ceilDiv(-start, dilation);
    }

    int endTap(int place) {
        int room = length - start(place);
        return room > (taps - 1) * dilation ? taps : Math.ceilDiv(room, dilation);
    }

    int extent() {
        return (taps - 1) * dilation + 1;
    }

    /** The first line that a row of the result spans. Both count through the batch. */
    int firstLine(int row) {
        return row / places * length + Math.max(start(row % places), 0);
    }

    int endLine(int row) {
        return row / places * length + Math.min(start(row % places) + extent(), length);
    }
}
