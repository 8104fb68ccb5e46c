package dev.tenon.runtime.gemm;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.kernels.Window;
import dev.tenon.lite.ops.TflNn;

/** How an OHWI filter slides, whose size may not be known until the op runs. */
record Windowing(Window.Axis down, Window.Axis across) {
    static Windowing of(Operation op) {
        Window window = TflNn.WINDOW_2D.of(Inference.of(op));
        return new Windowing(window.axis(0), window.axis(1));
    }

    Window.Axis down(Shape filter) {
        return sized(down, filter.dim(1));
    }

    Window.Axis across(Shape filter) {
        return sized(across, filter.dim(2));
    }

    private static Window.Axis sized(Window.Axis axis, long size) {
        return new Window.Axis(size, axis.stride(), axis.dilation(), axis.padding(), axis.before(), axis.after());
    }
}
