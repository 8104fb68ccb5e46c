package dev.tenon.stablehlo.linear;

import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Reordering;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/** A convolution in any layout, of (input, kernel), and of the padding too if that is computed. */
public enum Conv implements Semantics {
    STATIC,
    DYNAMIC;

    @Override
    public void infer(Inference op) {
        op.require(op.operandCount() == (this == STATIC ? 2 : 3), "the number of operands is wrong");
        op.require(op.get(HloAttrs.PRECISION).size() <= 2, "there can be one precision for each operand at most");
        ConvAxes axes = op.get(HloAttrs.CONV_AXES);
        int rank = axes.input().spatial().size() + 2;
        Shape input = op.shape(0, rank), kernel = op.shape(1, rank);
        for (ConvAxes.Layout layout : List.of(axes.input(), axes.kernel(), axes.output())) {
            long[] sorted = LongStream.of(channelsLast(layout)).sorted().toArray();
            op.require(
                    Arrays.equals(sorted, LongStream.range(0, rank).toArray()),
                    "each layout must name each of the " + rank + " axes once");
        }
        long featureGroups = op.get(HloAttrs.FEATURE_GROUP_COUNT), batchGroups = op.get(HloAttrs.BATCH_GROUP_COUNT);
        op.require(featureGroups > 0 && batchGroups > 0, "the numbers of groups must be positive");
        op.require(featureGroups == 1 || batchGroups == 1, "the features and the batch cannot both be grouped");
        long outputs = kernel.dim(axes.kernel().batch());
        share("output features", outputs, featureGroups * batchGroups);
        op.requireSame(
                "the number of input features in a group",
                share("input features", input.dim(axes.input().feature()), featureGroups),
                "the kernel's",
                kernel.dim(axes.kernel().feature()));
        Shape result = Shape.ofRank(rank)
                .withDim(
                        axes.output().batch(),
                        share("batch items", input.dim(axes.input().batch()), batchGroups))
                .withDim(axes.output().feature(), outputs);
        reversed(op);
        List<Slide> slides = slides(op);
        for (int i = 0; i < slides.size() && (this == STATIC || op.ints(2) != null); i++) {
            long steps = slides.get(i).steps(input.dim(axes.input().spatial().get(i)));
            result = result.withDim(axes.output().spatial().get(i), steps);
        }
        op.result(Sums.element(op), result);
    }

    private static long share(String what, long size, long groups) {
        if (size == Shape.UNKNOWN) return size;
        if (size % groups != 0)
            throw new InvalidOpException(size + " " + what + " do not make " + groups + " equal groups");
        return size / groups;
    }

    /** One for each spatial axis. Padding that is not known counts as none. */
    public List<Slide> slides(Inference op) {
        List<Integer> spatial = op.get(HloAttrs.CONV_AXES).kernel().spatial();
        if (this == DYNAMIC) Slide.requirePadding(op.type(2), spatial.size());
        long[] padding = this == STATIC ? Slide.padding(op, spatial.size()) : op.ints(2);
        return Slide.of(
                op,
                spatial.stream().mapToLong(op.shape(1)::dim).toArray(),
                padding == null ? new long[2 * spatial.size()] : padding,
                HloAttrs.LHS_DILATION,
                HloAttrs.RHS_DILATION);
    }

    /** For each spatial axis, 1 if the kernel is read backwards along it, and else 0. */
    public static long[] reversed(Inference op) {
        return Slide.entries(op, HloAttrs.WINDOW_REVERSAL, op.shape(0).rank() - 2, 0);
    }

    /** The batch axis, the spatial axes and the feature axis. */
    public static long[] channelsLast(ConvAxes.Layout layout) {
        List<Integer> order = new ArrayList<>(layout.spatial());
        order.addFirst(layout.batch());
        order.add(layout.feature());
        return order.stream().mapToLong(axis -> axis).toArray();
    }

    /** The spatial axes of a kernel, its input features and its output features. */
    public static long[] outputsLast(ConvAxes.Layout kernel) {
        List<Integer> order = new ArrayList<>(kernel.spatial());
        Collections.addAll(order, kernel.feature(), kernel.batch());
        return order.stream().mapToLong(axis -> axis).toArray();
    }

    /** The permutation that takes a tensor with its channels last to this layout. */
    public static long[] fromChannelsLast(ConvAxes.Layout layout) {
        long[] there = channelsLast(layout), back = new long[there.length];
        for (int i = 0; i < there.length; i++) back[(int) there[i]] = i;
        return back;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        ConvAxes axes = op.get(HloAttrs.CONV_AXES);
        Tensor x = Reordering.transpose(op.tensor(0), channelsLast(axes.input()));
        Tensor kernel = Reordering.transpose(op.tensor(1), outputsLast(axes.kernel()));
        Shape result = op.resultType(0).shape();
        Shape shape = Shape.of(LongStream.of(channelsLast(axes.output()))
                .map(axis -> result.dim((int) axis))
                .toArray());
        Sums sums = Sums.of(x, kernel, op.resultType(0).with(shape));
        if (shape.size() > 0) sum(op, sums, x.shape(), kernel.shape(), (int) shape.dim(0));
        return List.of(Reordering.transpose(sums.result(), fromChannelsLast(axes.output())));
    }

    private void sum(Inference op, Sums sums, Shape x, Shape kernel, int batch) {
        Shape image = x.slice(1, x.rank() - 1);
        Sweep sweep = new Sweep(slides(op), image);
        int[] taps = storedTaps(kernel.slice(0, image.rank()), reversed(op));
        int pixels = Tensor.lengthOf(image), places = sweep.places();
        int channels = (int) x.dim(-1), depth = (int) kernel.dim(-2), outputs = (int) kernel.dim(-1);
        long batchGroups = op.get(HloAttrs.BATCH_GROUP_COUNT);
        int groups = (int) (batchGroups * op.get(HloAttrs.FEATURE_GROUP_COUNT)), width = outputs / groups;
        int groupPitch = batchGroups > 1 ? batch * pixels * channels : depth;
        for (int place = 0; place < places; place++) {
            int count = sweep.at(place);
            for (int item = 0; item < batch; item++) {
                int to = (item * places + place) * outputs;
                for (int i = 0; i < count; i++) {
                    int from = (item * pixels + sweep.elements[i]) * channels;
                    int weights = taps[sweep.taps[i]] * depth * outputs;
                    for (int group = 0, first = 0; group < groups; group++, first += width, from += groupPitch) {
                        for (int k = 0; k < depth; k++)
                            sums.add(to + first, from + k, weights + k * outputs + first, width);
                    }
                }
            }
        }
    }

    /** Where each tap of the window is in the kernel. */
    private static int[] storedTaps(Shape window, long[] reversed) {
        int[] taps = new int[Tensor.lengthOf(window)];
        for (int tap = 0; tap < taps.length; tap++) {
            for (int axis = reversed.length - 1, pitch = 1; axis >= 0; axis--) {
                int size = (int) window.dim(axis), index = tap / pitch % size;
                taps[tap] += (reversed[axis] != 0 ? size - 1 - index : index) * pitch;
                pitch *= size;
            }
        }
        return taps;
    }
}
