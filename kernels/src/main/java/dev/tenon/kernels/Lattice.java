package dev.tenon.kernels;

import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;

/** Writes and reads the elements that lie a fixed step apart along each axis. No tensor here is empty. */
public final class Lattice {
    private Lattice() {}

    /** A tensor of the shape, with the elements of {@code x} that far apart and the filler between them. */
    public static Tensor spread(Tensor x, long[] steps, Tensor filler, Shape shape) {
        Assembly result = Assembly.of(Tensor.splat(shape, filler));
        long[] places = places(x.shape(), steps, shape);
        for (int i = 0; i < places.length; i++) result.put(places[i], x, i, 1);
        return result.build();
    }

    /** Combines each element of {@code first} with all of one window. */
    public static Tensor reduceWindows(
            Tensor x, long[] window, long[] strides, long[] dilations, Binary combine, Tensor first) {
        long[] corners = places(first.shape(), strides, x.shape());
        Tensor result = first;
        for (long offset : places(Shape.of(window), dilations, x.shape())) {
            Assembly taps = new Assembly(first.type());
            for (int i = 0; i < corners.length; i++) taps.put(i, x, corners[i] + offset, 1);
            result = combine.apply(result, taps.build());
        }
        return result;
    }

    /** Where each point of a lattice is within a tensor. */
    private static long[] places(Shape lattice, long[] steps, Shape within) {
        long[] places = new long[Tensor.lengthOf(lattice)];
        for (int i = 0; i < places.length; i++) {
            long rest = i;
            long stride = 1;
            for (int axis = lattice.rank() - 1; axis >= 0; axis--) {
                places[i] += rest % lattice.dim(axis) * steps[axis] * stride;
                rest /= lattice.dim(axis);
                stride *= within.dim(axis);
            }
        }
        return places;
    }
}
