package dev.tenon.kernels;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** How a filter or a pool slides over the spatial axes of a batch of images. */
public record Window(List<Axis> axes, boolean channelsFirst) {
    /** Reads an op's window from the attributes of its dialect. */
    public interface Source {
        Window of(Inference op);

        /** Whether the op is valid, but slides along its channels, which no window describes. */
        default boolean crossesChannels(Inference op) {
            return false;
        }
    }

    /** The semantics of an op that slides a window. */
    public interface Sliding extends Semantics {
        Source window();
    }

    /** One spatial axis. {@code before} and {@code after} are the amounts of {@link Padding#EXPLICIT}. */
    public record Axis(long size, long stride, long dilation, Padding padding, long before, long after) {
        public Axis {
            if (size == 0 || stride < 1 || dilation < 1 || before < 0 || after < 0) {
                throw new InvalidOpException(
                        "window sizes, strides and dilations must be positive, and no padding negative");
            }
        }

        public Axis(long size, long stride, long dilation, Padding padding) {
            this(size, stride, dilation, padding, 0, 0);
        }

        /** How many input elements the window spans. */
        public long extent() {
            return size < 0 ? Shape.UNKNOWN : (size - 1) * dilation + 1;
        }

        /** How many places the window takes on an input of this length. */
        public long steps(long input) {
            if (input < 0) return Shape.UNKNOWN;
            if (padding == Padding.SAME) return Math.ceilDiv(input, stride);
            if (size < 0) return Shape.UNKNOWN;
            long steps = (before + input + after - extent() + stride) / stride;
            if (steps < 0)
                throw new InvalidOpException("a window of " + extent() + " does not fit a length of " + input);
            return steps;
        }

        public long padBefore(long input) {
            return padding == Padding.SAME ? sameTotal(input) / 2 : before;
        }

        public long padAfter(long input) {
            return padding == Padding.SAME ? (sameTotal(input) + 1) / 2 : after;
        }

        private long sameTotal(long input) {
            return Math.max((Math.ceilDiv(input, stride) - 1) * stride + extent() - input, 0);
        }

        /** The length if it is known, or else lengths that show every way in which the window can meet the end. */
        public long[] telling(long input) {
            return input >= 0
                    ? new long[] {input}
                    : LongStream.range(0, stride)
                            .map(i -> Math.max(extent(), 1) + i)
                            .toArray();
        }

        public Axis with(Padding other) {
            return new Axis(size, stride, dilation, other);
        }
    }

    public Axis axis(int index) {
        return axes.get(index);
    }

    /** The rank of the images, with their batch and channel axes. */
    public int rank() {
        return axes.size() + 2;
    }

    public int channelAxis() {
        return channelsFirst ? 1 : rank() - 1;
    }

    /** Where a spatial axis is in the images. */
    public int imageAxis(int index) {
        return index + (channelsFirst ? 2 : 1);
    }

    public Window with(Padding padding) {
        List<Axis> changed = new ArrayList<>();
        for (Axis axis : axes) changed.add(axis.with(padding));
        return new Window(changed, channelsFirst);
    }

    public Padding padding() {
        return axis(0).padding;
    }

    /** The window that spans as much without gaps. */
    public Window undilated() {
        List<Axis> dense = new ArrayList<>();
        for (Axis axis : axes)
            dense.add(new Axis(axis.extent(), axis.stride, 1, axis.padding, axis.before, axis.after));
        return new Window(dense, channelsFirst);
    }

    public boolean isDilated() {
        for (Axis axis : axes) if (axis.dilation > 1) return true;
        return false;
    }

    /** The shape of the result, which has the images' channels. */
    public Shape slide(Shape images) {
        long[] dims = images.dims();
        for (int i = 0; i < axes.size(); i++) dims[imageAxis(i)] = axis(i).steps(dims[imageAxis(i)]);
        return Shape.of(dims);
    }

    /** The number of elements in the window. */
    public int taps() {
        long taps = 1;
        for (Axis axis : axes) taps *= axis.size;
        return Math.toIntExact(taps);
    }

    /** The input pixel under one tap at one place of the window, or -1 in the padding. Both count through the batch. */
    public int pixelUnder(long place, long tap, Shape images) {
        long pixel = 0;
        long pitch = 1;
        for (int i = axes.size() - 1; i >= 0; i--) {
            Axis axis = axis(i);
            long length = images.dim(imageAxis(i));
            long steps = axis.steps(length);
            long at = place % steps * axis.stride + tap % axis.size * axis.dilation - axis.padBefore(length);
            if (at < 0 || at >= length) return -1;
            pixel += at * pitch;
            pitch *= length;
            place /= steps;
            tap /= axis.size;
        }
        return (int) (pixel + place * pitch);
    }
}
