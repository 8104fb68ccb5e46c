package dev.tenon.lowering.nn;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Padding;
import dev.tenon.kernels.Pooling;
import dev.tenon.kernels.Window;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflOp;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** Lowers pooling. */
final class Pools {
    private Pools() {}

    static Outcome windowAsAttributes(Match m) {
        return m.replaceWith(m.op(TfNn.MAX_POOL, m.operand(0))
                .attributes(m.root().attributes())
                .set(
                        TfWindows.KSIZE,
                        Arrays.stream(m.requireConstant(m.operand(1), "the window")
                                        .longs())
                                .boxed()
                                .toList())
                .set(
                        TfWindows.STRIDES,
                        Arrays.stream(m.requireConstant(m.operand(2), "the strides")
                                        .longs())
                                .boxed()
                                .toList()));
    }

    static Outcome lower(Match m) {
        Window window = Windows.of(m.root());
        TflOp pool = ((Pooling) m.root().def().semantics()).kind() == Pooling.Kind.MAX
                ? TflNn.MAX_POOL_2D
                : TflNn.AVERAGE_POOL_2D;
        Value x = Windows.toChannelsLast(m, window, m.operand(0));
        if (x.dtype().isInteger() && x.dtype().bytes() <= 2) x = Moves.cast(m, x, DType.F32);
        Padding padding = Windows.builtinPadding(window, x.shape());
        if (padding == Padding.EXPLICIT) {
            m.require(pool == TflNn.MAX_POOL_2D, "a mean cannot have explicit padding");
            x = Windows.pad(m, window, x, -Float.MAX_VALUE);
            padding = Padding.VALID;
        }
        Window builtin = window.with(padding);
        UnaryOperator<Value> slide = images -> window.rank() == 4
                ? planar(m, pool, images, builtin.axis(0), builtin.axis(1))
                : volumetric(m, pool, images, builtin);
        Value y = pool == TflNn.MAX_POOL_2D && isDelegated(window)
                ? Planes.withFixedChannels(m, x, window.rank(), slide)
                : slide.apply(x);
        return m.replaceWith(
                Windows.fromChannelsLast(m, window, Moves.cast(m, y, m.result().element())));
    }

    /** XNNPACK takes no pool that skips pixels. Of the two that a box becomes, it may take either. */
    private static boolean isDelegated(Window window) {
        return window.rank() > 4
                || (window.axis(0).stride() <= window.axis(0).size()
                        && window.axis(1).stride() <= window.axis(1).size());
    }

    private static Value planar(Match m, TflOp pool, Value x, Window.Axis rows, Window.Axis columns) {
        if (isIdle(rows) && isIdle(columns)) return x;
        Draft draft = m.op(pool, x)
                .set(TflNn.FILTER_H, Math.toIntExact(rows.size()))
                .set(TflNn.FILTER_W, Math.toIntExact(columns.size()));
        return Windows.sliding(draft, new Window(List.of(rows, columns), false), rows.padding())
                .value();
    }

    /** A box is pooled plane by plane, and then through the planes. */
    private static Value volumetric(Match m, TflOp pool, Value x, Window window) {
        Length batch = Length.of(x, 0);
        Length depth = Length.of(x, 1);
        Length channels = Length.of(x, 4);
        Value planes = Moves.reshape(m, x, batch.times(depth), Length.of(x, 2), Length.of(x, 3), channels);
        Value y = planar(m, pool, planes, window.axis(1), window.axis(2));
        Length rows = Length.of(y, 1);
        Length columns = Length.of(y, 2);
        if (!isIdle(window.axis(0))) {
            Value stacks = Moves.reshape(m, y, batch, depth, rows.times(columns), channels);
            y = planar(m, pool, stacks, window.axis(0), new Window.Axis(1, 1, 1, window.padding()));
            depth = Length.of(y, 1);
        }
        return Moves.reshape(m, y, batch, depth, rows, columns, channels);
    }

    private static boolean isIdle(Window.Axis axis) {
        return axis.size() == 1 && axis.stride() == 1;
    }
}
