package dev.tenon.runtime.gemm;

import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Window;
import dev.tenon.runtime.Frame;
import dev.tenon.runtime.Kernel;
import dev.tenon.runtime.Machine;
import dev.tenon.runtime.Register;
import dev.tenon.runtime.Workers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A 3x3 convolution by Winograd's minimal filtering. The images are cut into overlapping squares of 4 or 6 pixels a side,
 * which are transformed into as many points. One product for each point then gives, transformed back, a square of 2 or 4
 * pixels of the result: 4 or 2.25 multiplications for each pixel, in place of 9.
 *
 * <p>Rounding errors grow to about 1e-5 of a square's largest result, and an infinity or NaN spoils its whole square.
 */
final class Winograd implements Kernel {
    /** How much of each tap goes into each point, along one axis. */
    private static final double[][] TAPS_TO_4 = {{1, 0, 0}, {.5, .5, .5}, {.5, -.5, .5}, {0, 0, 1}};

    private static final double[][] TAPS_TO_6 = {
        {1. / 4, 0, 0},
        {-1. / 6, -1. / 6, -1. / 6},
        {-1. / 6, 1. / 6, -1. / 6},
        {1. / 24, 1. / 12, 1. / 6},
        {1. / 24, -1. / 12, 1. / 6},
        {0, 0, 1}
    };

    /** Transforming a float takes about as long as this many multiplications in a tile. */
    private static final int TRANSFORM_COST = 12;

    /** The larger squares, or any at all, cost memory and precision, and must be estimated to gain this much. */
    private static final double LEAST_GAIN = 1.15;

    /** What is assumed of images whose size is not known. */
    private static final int USUAL_LENGTH = 20;

    /** The floats of the transformed squares and their products that stay in the second-level cache. */
    private static final int BAND_FLOATS = 96 * 1024;

    /** The fewest squares that repay the fetching of the weights. */
    private static final int MIN_BAND = 4 * Rows.TILE;

    private final Patches direct;
    private final Epilogue epilogue;
    private final int side;
    private final List<Panels> points = new ArrayList<>();

    private Winograd(Patches direct, Epilogue epilogue, int side, Tensor filter, float @Nullable [] bias) {
        this.direct = direct;
        this.epilogue = epilogue;
        this.side = side;
        int outputs = (int) filter.shape().dim(0), depth = (int) filter.shape().dim(3);
        double[][] shares = side == 4 ? TAPS_TO_4 : TAPS_TO_6;
        float[] weights = filter.floats(), plane = new float[outputs * depth];
        for (int point = 0; point < side * side; point++) {
            Arrays.fill(plane, 0);
            for (int tap = 0; tap < 9; tap++) {
                float share = (float) (shares[point / side][tap / 3] * shares[point % side][tap % 3]);
                for (int out = 0; share != 0 && out < outputs; out++) {
                    addScaled(weights, (out * 9 + tap) * depth, share, plane, out * depth, depth);
                }
            }
            Panels panels = new Panels(Panels.Source.byColumns(0, depth, outputs, 0));
            // The point (1, 1) goes into every pixel once.
            panels.pack(plane, point == side + 1 ? bias : null);
            points.add(panels);
        }
    }

    private static void addScaled(float[] x, int from, float scale, float[] y, int to, int length) {
        for (int i = 0; i < length; i++) y[to + i] += scale * x[from + i];
    }

    /** Null unless the method applies to this float convolution, and is likely to be quicker. */
    static @Nullable Winograd of(Operation op, Patches direct, Epilogue epilogue) {
        Tensor filter = op.operand(1).constant();
        Tensor bias = op.operandCount() > 2 ? op.operand(2).constant() : null;
        if (!Machine.VECTORS || filter == null || bias == null) return null;
        for (Window.Axis axis :
                List.of(direct.windowing().down(), direct.windowing().across())) {
            if (axis.size() != 3 || axis.stride() != 1 || axis.dilation() != 1) return null;
        }
        long outputs = filter.shape().dim(0), depth = filter.shape().dim(3);
        if (op.operand(0).shape().dim(-1) != depth || Math.min(outputs, depth) < Panels.LANES) return null;
        int side = bestSide(op.result().shape(), depth, outputs);
        return side == 0 ? null : new Winograd(direct, epilogue, side, filter, bias.floats());
    }

    /** Compares times for one pair of an input and an output channel. 0 stands for the direct method. */
    private static int bestSide(Shape result, long depth, long outputs) {
        long batch = Math.max(1, result.dim(0));
        long height = result.dim(1) < 0 ? USUAL_LENGTH : result.dim(1),
                width = result.dim(2) < 0 ? USUAL_LENGTH : result.dim(2);
        double least = 9.0 * (batch * height * width + Product.FETCH_COST);
        int best = 0;
        for (int side = 4; side <= 6; side += 2) {
            long squares = batch * Math.ceilDiv(height, side - 2) * Math.ceilDiv(width, side - 2);
            double transforms = squares * TRANSFORM_COST * (1.0 / depth + 1.0 / outputs);
            double cost = side
                    * side
                    * (transforms + (double) Math.ceilDiv(squares, Rows.TILE) * Rows.TILE + Product.FETCH_COST);
            if (cost * LEAST_GAIN < least) {
                least = cost;
                best = side;
            }
        }
        return best;
    }

    @Override
    public Step prepare(Frame frame) {
        if (frame.result().size() == 0) return () -> {};
        if (frame.operand(0).dim(3) != points.getFirst().depth)
            throw new InvalidOpException("the input depth has changed");
        return new Squares(frame);
    }

    /** The squares of one size of images. They go through the three stages in bands that stay in the cache. */
    private final class Squares implements Step {
        private final int stride = side - 2;
        private final int depth = points.getFirst().depth;
        private final int outputs = points.getFirst().columns;
        private final Workers workers;
        private final Register result;
        private final Register padded;
        private final int height;
        private final int width;
        private final int down;
        private final int across;
        private final int spreadPitch;
        private final int productPitch;
        private final List<Memory> memories = new ArrayList<>();
        private final List<Band> bands = new ArrayList<>();
        private final Workers.Task pad;
        private final List<Workers.Task> stages;
        private final boolean shareBand;

        /** One worker's: a plane of squares for each point, before and after its product, and a half-transformed square. */
        private record Memory(Register spread, Register products, Register half) {}

        private record Band(int first, int count, List<Block> blocks) {}

        Squares(Frame frame) {
            workers = frame.workers();
            result = frame.result();
            height = result.dim(1);
            width = result.dim(2);
            down = Math.ceilDiv(height, stride);
            across = Math.ceilDiv(width, stride);
            Register images = frame.operand(0);
            Border border = direct.border(frame).extend(down * stride - height, across * stride - width);
            padded = frame.scratch(0, Tensor.lengthOf(border.around(images.shape())));
            pad = (part, _) -> border.copy(images, padded.floats(), part, workers.count());

            int count = result.dim(0) * down * across, tiles = Math.ceilDiv(count, Rows.TILE);
            int cached = Math.max(MIN_BAND, BAND_FLOATS / (points.size() * (depth + outputs)));
            // Too few bands would leave threads idle, or have each of them fetch all the weights.
            shareBand = count < cached * (workers.count() + 1);
            int bandCount = shareBand ? 1 : Math.min(tiles, count / cached / workers.count() * workers.count());
            int most = Math.ceilDiv(tiles, bandCount) * Rows.TILE;
            spreadPitch = planePitch(most, depth);
            productPitch = planePitch(most, outputs);
            for (int band = 0; band < bandCount; band++) {
                int first = Product.share(tiles, band, bandCount) * Rows.TILE;
                bands.add(band(first, Math.min(count, Product.share(tiles, band + 1, bandCount) * Rows.TILE) - first));
            }
            for (int worker = 0; worker < workers.count(); worker++) {
                int planes = shareBand && worker > 0 ? 0 : points.size();
                memories.add(new Memory(
                        frame.scratch(3 * worker + 1, Math.multiplyExact(planes, spreadPitch)),
                        frame.scratch(3 * worker + 2, Math.multiplyExact(planes, productPitch)),
                        frame.scratch(3 * worker + 3, points.size() * Math.max(depth, outputs))));
            }
            stages = shareBand ? sharedStages(bands.getFirst(), memories.getFirst()) : List.of(this::wholeBand);
        }

        /** An odd number of cache lines, which keeps the planes from competing for the same sets of the cache. */
        private static int planePitch(int squares, int channels) {
            return (Math.ceilDiv(Math.multiplyExact(squares, channels), 16) | 1) * 16;
        }

        private Band band(int first, int count) {
            Rows rows = Rows.dense(count, depth, outputs);
            List<Block> blocks = new ArrayList<>();
            for (int point = 0; point < points.size(); point++) {
                new Product(rows, point * spreadPitch, points.get(point), point * productPitch).cut(1, blocks);
            }
            return new Band(first, count, blocks);
        }

        @Override
        public void run() {
            workers.run(workers.count(), pad);
            int parts = shareBand ? 2 * workers.count() : bands.size();
            for (int i = 0; i < stages.size(); i++) workers.run(parts, stages.get(i));
        }

        private void wholeBand(int index, int worker) {
            Band band = bands.get(index);
            Memory memory = memories.get(worker);
            spread(band, 0, 1, memory.spread.floats(), memory.half.floats());
            multiply(band, 0, 1, memory);
            collect(band, 0, 1, memory.products.floats(), memory.half.floats());
        }

        private List<Workers.Task> sharedStages(Band band, Memory shared) {
            int parts = 2 * workers.count();
            return List.of(
                    (part, worker) -> spread(
                            band,
                            part,
                            parts,
                            shared.spread.floats(),
                            memories.get(worker).half.floats()),
                    (part, _) -> multiply(band, part, parts, shared),
                    (part, worker) -> collect(
                            band,
                            part,
                            parts,
                            shared.products.floats(),
                            memories.get(worker).half.floats()));
        }

        private void spread(Band band, int part, int parts, float[] planes, float[] half) {
            float[] x = padded.floats();
            int line = (across * stride + 2) * depth, image = (down * stride + 2) * line;
            for (int i = Product.share(band.count, part, parts), end = Product.share(band.count, part + 1, parts);
                    i < end;
                    i++) {
                int square = band.first + i, row = square / across;
                int corner = row / down * image + row % down * stride * line + square % across * stride * depth;
                for (int j = 0; j < side; j++) spreadAxis(x, corner + j * depth, line, half, j * depth, side * depth);
                for (int j = 0; j < side; j++) {
                    spreadAxis(half, j * side * depth, depth, planes, j * side * spreadPitch + i * depth, spreadPitch);
                }
            }
        }

        private void multiply(Band band, int part, int parts, Memory memory) {
            int count = band.blocks.size();
            for (int i = Product.share(count, part, parts), end = Product.share(count, part + 1, parts); i < end; i++) {
                band.blocks.get(i).run(memory.spread.floats(), memory.products.floats(), Epilogue.NONE, null);
            }
        }

        private void collect(Band band, int part, int parts, float[] planes, float[] half) {
            float[] y = result.floats();
            for (int i = Product.share(band.count, part, parts), end = Product.share(band.count, part + 1, parts);
                    i < end;
                    i++) {
                int square = band.first + i,
                        row = square / across,
                        top = row % down * stride,
                        left = square % across * stride;
                int lines = Math.min(stride, height - top), pixels = Math.min(stride, width - left);
                for (int j = 0; j < side; j++) {
                    collectAxis(
                            planes,
                            j * productPitch + i * outputs,
                            side * productPitch,
                            half,
                            j * outputs,
                            side * outputs,
                            lines);
                }
                for (int j = 0; j < lines; j++) {
                    int to = ((row / down * height + top + j) * width + left) * outputs;
                    collectAxis(half, j * side * outputs, outputs, y, to, outputs, pixels);
                    if (!epilogue.isIdentity()) epilogue.apply(y, null, to, pixels * outputs);
                }
            }
        }

        private void spreadAxis(float[] x, int from, int pitch, float[] y, int to, int toPitch) {
            if (side == 4) WinogradLanes.spread4(x, from, pitch, y, to, toPitch, depth);
            else WinogradLanes.spread6(x, from, pitch, y, to, toPitch, depth);
        }

        private void collectAxis(float[] x, int from, int pitch, float[] y, int to, int toPitch, int count) {
            if (side == 4) WinogradLanes.collect4(x, from, pitch, y, to, toPitch, outputs, count);
            else WinogradLanes.collect6(x, from, pitch, y, to, toPitch, outputs, count);
        }
    }
}
