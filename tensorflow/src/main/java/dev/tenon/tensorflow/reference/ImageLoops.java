package dev.tenon.tensorflow.reference;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Resize;
import dev.tenon.kernels.Sampler;
import dev.tenon.kernels.Window;
import dev.tenon.tensorflow.ops.TfImage;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reference loops of the ops on images, colours and boxes. */
final class ImageLoops {
    private ImageLoops() {}

    static void declare() {
        Loops.add(ImageLoops::patches, "ExtractImagePatches");
        Loops.add(ImageLoops::dilation, "Dilation2D");
        Loops.add(ImageLoops::poolWithPositions, "MaxPoolWithArgmax");
        Loops.add(ImageLoops::scaleAndTranslate, "ScaleAndTranslate");
        Loops.add(ImageLoops::cropAndResize, "CropAndResize");
        Loops.add(ImageLoops::combinedSuppression, "CombinedNonMaxSuppression");
        Loops.add(ImageLoops::contrast, "AdjustContrastv2");
        Loops.add(c -> colours(c, ImageLoops::toHsv), "RGBToHSV");
        Loops.add(c -> colours(c, hsv -> toRgb(hsv[0], hsv[2], hsv[1] * hsv[2])), "HSVToRGB");
        Loops.add(c -> colours(c, rgb -> turned(rgb, c.tensor(1).asDouble())), "AdjustHue");
        Loops.add(c -> colours(c, rgb -> saturated(rgb, c.tensor(1).asDouble())), "AdjustSaturation");
    }

    private static Window windowOf(Call c) {
        return ((Window.Sliding) c.op().def().semantics()).window().of(c.infer());
    }

    private static List<Tensor> patches(Call c) {
        Window window = TfWindows.ofPatches(c.infer());
        Shape images = c.shape(0);
        int depth = c.dim(0, 3);
        int taps = window.taps();
        return List.of(Elements.pickOrZero(
                window.slide(images).withDim(3, (long) taps * depth),
                at -> {
                    int pixel = window.pixelUnder(at / depth / taps, at / depth % taps, images);
                    return pixel < 0 ? -1 : pixel * depth + at % depth;
                },
                c.tensor(0)));
    }

    private static List<Tensor> dilation(Call c) {
        return List.of(highest(c, windowOf(c), c.doubles(1)).getFirst());
    }

    private static List<Tensor> poolWithPositions(Call c) {
        Window window = windowOf(c);
        List<Tensor> found = highest(c, window, new double[window.taps() * c.dim(0, 3)]);
        long span = c.get(TfImage.INCLUDE_BATCH_IN_INDEX) ? c.tensor(0).size() : Elements.pitch(c.shape(0), 0);
        long[] positions =
                Arrays.stream(found.get(1).longs()).map(at -> at % span).toArray();
        return List.of(
                found.getFirst(), Tensor.ofLongs(c.resultType(1), found.get(1).shape(), positions));
    }

    /** The maximum of each window plus a filter, and where it first occurs. */
    private static List<Tensor> highest(Call c, Window window, double[] filter) {
        double[] x = c.doubles(0);
        int depth = c.dim(0, 3);
        Shape shape = window.slide(c.shape(0));
        double[] y = new double[Tensor.lengthOf(shape)];
        long[] positions = new long[y.length];
        Arrays.fill(y, -Float.MAX_VALUE);
        for (int place = 0; place < y.length / Math.max(depth, 1); place++) {
            for (int tap = 0; tap < window.taps(); tap++) {
                int pixel = window.pixelUnder(place, tap, c.shape(0));
                for (int channel = 0; pixel >= 0 && channel < depth; channel++) {
                    double value = x[pixel * depth + channel] + filter[tap * depth + channel];
                    if (value <= y[place * depth + channel]) continue;
                    y[place * depth + channel] = value;
                    positions[place * depth + channel] = (long) pixel * depth + channel;
                }
            }
        }
        return List.of(Tensor.ofDoubles(c.resultType(0), shape, y), Tensor.ofLongs(DType.I64, shape, positions));
    }

    private static List<Tensor> scaleAndTranslate(Call c) {
        Sampler sampler = Sampler.named(c.get(TfImage.KERNEL_TYPE));
        Shape shape = c.shape(0);
        double[] values = c.doubles(0);
        for (int i = 0; i < 2; i++) {
            List<Resize.Taps> taps = sampler.taps(
                    shape.dim(i + 1),
                    c.longs(1)[i],
                    c.tensor(2).floats()[i],
                    c.tensor(3).floats()[i],
                    c.get(TfImage.ANTIALIAS));
            values = Resize.resample(values, shape, i + 1, taps);
            shape = shape.withDim(i + 1, taps.size());
        }
        return c.result(shape, values);
    }

    private static List<Tensor> cropAndResize(Call c) {
        Shape shape = c.infer().resultType(0).shape();
        double[] x = c.doubles(0);
        float[] boxes = c.tensor(1).floats();
        long[] owners = c.longs(2);
        boolean nearest = c.get(TfImage.METHOD).equals("nearest");
        int height = c.dim(0, 1);
        int width = c.dim(0, 2);
        int depth = c.dim(0, 3);
        int rows = (int) shape.dim(1);
        int columns = (int) shape.dim(2);
        double[] y = new double[Tensor.lengthOf(shape)];
        for (int pixel = 0; pixel < owners.length * rows * columns; pixel++) {
            int box = pixel / columns / rows;
            int image = Elements.checkIndex(owners[box], c.dim(0, 0));
            float down = sample(boxes[4 * box], boxes[4 * box + 2], pixel / columns % rows, rows, height, nearest);
            float across = sample(boxes[4 * box + 1], boxes[4 * box + 3], pixel % columns, columns, width, nearest);
            if (Float.isNaN(down + across)) {
                Arrays.fill(y, pixel * depth, (pixel + 1) * depth, c.get(TfImage.EXTRAPOLATION_VALUE));
                continue;
            }
            for (int row = (int) down; row <= Math.ceil(down); row++) {
                for (int column = (int) across; column <= Math.ceil(across); column++) {
                    double weight = (1 - Math.abs((double) down - row)) * (1 - Math.abs((double) across - column));
                    int from = ((image * height + row) * width + column) * depth;
                    for (int channel = 0; channel < depth; channel++)
                        y[pixel * depth + channel] += weight * x[from + channel];
                }
            }
        }
        return c.result(shape, y);
    }

    /** Where one of {@code count} samples between two relative bounds lies, or NaN if it is outside the image. */
    private static float sample(float from, float to, int index, int count, int length, boolean nearest) {
        float last = (float) (length - 1);
        float at = count > 1
                ? from * last + (float) index * ((to - from) * last / (float) (count - 1))
                : (from + to) / 2 * last;
        if (at < 0 || at > last) return Float.NaN;
        return nearest ? (float) Math.round(at) : at;
    }

    private record Detection(int corners, float score, int label) {}

    private static List<Tensor> combinedSuppression(Call c) {
        Shape shape = c.infer().resultType(1).shape();
        int kept = (int) shape.dim(1);
        float[] boxes = c.tensor(0).floats();
        float[] corners = new float[4 * Tensor.lengthOf(shape)];
        float[] scores = new float[corners.length / 4];
        float[] labels = new float[scores.length];
        long[] counts = new long[c.dim(0, 0)];
        for (int image = 0; image < counts.length; image++) {
            List<Detection> found = detect(c, image);
            counts[image] = Math.min(found.size(), kept);
            for (int i = 0; i < counts[image]; i++) {
                int at = image * kept + i;
                scores[at] = found.get(i).score;
                labels[at] = (float) found.get(i).label;
                System.arraycopy(boxes, found.get(i).corners, corners, 4 * at, 4);
            }
        }
        if (c.get(TfImage.CLIP_BOXES))
            for (int i = 0; i < corners.length; i++) corners[i] = Math.clamp(corners[i], 0, 1);
        return List.of(
                Tensor.ofFloats(shape.insert(2, 4), corners),
                Tensor.ofFloats(shape, scores),
                Tensor.ofFloats(shape, labels),
                Tensor.ints(counts));
    }

    /** What each class keeps of one image's boxes, best first. */
    private static List<Detection> detect(Call c, int image) {
        int count = c.dim(1, 1);
        int classes = c.dim(1, 2);
        int sets = c.dim(0, 2);
        Tensor allBoxes = Elements.row(c.tensor(0), image);
        Tensor allScores = Elements.row(c.tensor(1), image);
        List<Detection> found = new ArrayList<>();
        for (int each = 0; each < classes; each++) {
            int label = each;
            Tensor boxes =
                    Elements.pick(Shape.of(count, 4), at -> (at / 4 * sets + label % sets) * 4 + at % 4, allBoxes);
            Tensor scores = Elements.pick(Shape.of(count), at -> at * classes + label, allScores);
            float[] values = scores.floats();
            for (long box : Elements.evaluate(
                            TfImage.NON_MAX_SUPPRESSION_V3,
                            DType.I32,
                            List.of(boxes, scores, c.tensor(2), c.tensor(4), c.tensor(5)))
                    .longs()) {
                found.add(new Detection(
                        ((image * count + (int) box) * sets + label % sets) * 4, values[(int) box], label));
            }
        }
        found.sort(Comparator.comparingDouble(detection -> -detection.score));
        return found;
    }

    private static List<Tensor> contrast(Call c) {
        double[] y = c.doubles(0).clone();
        double factor = c.tensor(1).asDouble();
        int depth = c.dim(0, -1);
        int pixels = c.dim(0, -2) * c.dim(0, -3);
        for (int start = 0; start < y.length; start += pixels * depth) {
            for (int first = start; first < start + depth; first++) {
                double mean = 0;
                for (int i = 0; i < pixels; i++) mean += y[first + i * depth] / pixels;
                for (int i = 0; i < pixels; i++) y[first + i * depth] = (y[first + i * depth] - mean) * factor + mean;
            }
        }
        return c.result(y);
    }

    private static double[] turned(double[] rgb, double turn) {
        double[] hsv = toHsv(rgb);
        return toRgb(hsv[0] + turn, hsv[2], hsv[2] - Math.min(rgb[0], Math.min(rgb[1], rgb[2])));
    }

    private static double[] saturated(double[] rgb, double factor) {
        double[] hsv = toHsv(rgb);
        return toRgb(hsv[0], hsv[2], hsv[2] * Math.clamp(hsv[1] * factor, 0, 1));
    }

    private static List<Tensor> colours(Call c, UnaryOperator<double[]> function) {
        c.require(c.dim(0, -1) == 3, "a colour must have three channels");
        double[] y = c.doubles(0).clone();
        for (int at = 0; at < y.length; at += 3)
            System.arraycopy(function.apply(Arrays.copyOfRange(y, at, at + 3)), 0, y, at, 3);
        return c.result(y);
    }

    private static double[] toHsv(double[] rgb) {
        int top = rgb[0] >= Math.max(rgb[1], rgb[2]) ? 0 : rgb[1] >= rgb[2] ? 1 : 2;
        double range = rgb[top] - Math.min(rgb[0], Math.min(rgb[1], rgb[2]));
        double hue = range > 0 ? (2 * top + (rgb[(top + 1) % 3] - rgb[(top + 2) % 3]) / range) / 6 : 0;
        return new double[] {hue < 0 ? hue + 1 : hue, rgb[top] > 0 ? range / rgb[top] : 0, rgb[top]};
    }

    private static double[] toRgb(double hue, double top, double range) {
        double[] rgb = new double[3];
        for (int i = 0; i < 3; i++) {
            double sixths = 6 * Math.abs(Math.IEEEremainder(hue - i / 3.0, 1));
            rgb[i] = top - range * Math.clamp(sixths - 1, 0, 1);
        }
        return rgb;
    }
}
