package dev.tenon.tensorflow.reference;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Unary;
import dev.tenon.tensorflow.ops.RangeMode;
import dev.tenon.tensorflow.ops.TfDerived;
import dev.tenon.tensorflow.ops.TfGradients;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import dev.tenon.tensorflow.ops.TfWindows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reference loops of gradients, and of ops that few models have. */
final class RareLoops {
    private RareLoops() {}

    static void declare() {
        Loops.add(c -> MathLoops.pairwise(c, (dy, x) -> x > 0 && x < 6 ? dy : 0), "Relu6Grad");
        Loops.add(c -> MathLoops.pairwise(c, (dy, x) -> x > 0 ? dy : dy * c.get(TfMath.ALPHA)), "LeakyReluGrad");
        Loops.add(c -> MathLoops.pairwise(c, (dy, y) -> y < 0 ? dy * (y + 1) : dy), "EluGrad");
        Loops.add(
                c -> MathLoops.pairwise(
                        c, (dy, y) -> dy * (y < 0 ? y + Unary.SELU_SCALE * Unary.SELU_ALPHA : Unary.SELU_SCALE)),
                "SeluGrad");
        Loops.add(c -> MathLoops.pairwise(c, (dy, x) -> dy / (1 + Math.exp(-x))), "SoftplusGrad");
        Loops.add(RareLoops::biasGradient, "BiasAddGrad");
        Loops.add(RareLoops::offsets, "ConcatOffset");
        Loops.add(c -> List.of(c.get(OpDef.VALUE)), "QuantizedConst");
        Loops.add(RareLoops::dequantize, "Dequantize");
        Loops.add(RareLoops::linSpace, "LinSpace");
        Loops.add(
                c -> c.as(TfNn.MAT_MUL, Elements.cast(c.tensor(0), DType.F32), Elements.cast(c.tensor(1), DType.F32)),
                "SparseMatMul");
        Loops.add(RareLoops::sparseProduct, "SparseTensorDenseMatMul");
        Loops.add(RareLoops::unravel, "UnravelIndex");
    }

    private static List<Tensor> biasGradient(Call c) {
        int axis = c.shape(0).axis(TfGradients.biasAxis(c.get(TfWindows.DATA_FORMAT)));
        int pitch = Elements.pitch(c.shape(0), axis);
        double[] dy = c.doubles(0), sums = new double[c.dim(0, axis)];
        for (int i = 0; i < dy.length; i++) sums[i / pitch % sums.length] += dy[i];
        return c.result(Shape.of(sums.length), sums);
    }

    private static List<Tensor> offsets(Call c) {
        long[] start = new long[c.dim(1, 0)];
        int axis = Shape.ofRank(start.length).axis(c.tensor(0).asLong());
        List<Tensor> starts = new ArrayList<>();
        for (Tensor sizes : c.tensors(1, c.operands().size())) {
            starts.add(Tensor.ofLongs(sizes.dtype(), sizes.shape(), start.clone()));
            start[axis] += sizes.longs()[axis];
        }
        return starts;
    }

    private static @Nullable List<Tensor> dequantize(Call c) {
        if (c.tensor(1).size() != 1) return null;
        RangeMode.Line line = RangeMode.lineOf(c.op(), c.tensor(0).dtype(), c.tensor(1), c.tensor(2));
        return c.result(Arrays.stream(c.doubles(0))
                .map(q -> q * line.scale() + line.offset())
                .toArray());
    }

    private static List<Tensor> linSpace(Call c) {
        Shape shape = c.infer().resultType(0).shape();
        double[] y = new double[Tensor.lengthOf(shape)];
        double start = c.tensor(0).asDouble(), step = (c.tensor(1).asDouble() - start) / Math.max(1, y.length - 1);
        Arrays.setAll(y, i -> start + i * step);
        return c.result(shape, y);
    }

    private static @Nullable List<Tensor> sparseProduct(Call c) {
        if (!c.resultType(0).isFloat()) return null;
        Shape shape = c.infer().resultType(0).shape();
        int outer = c.get(TfDerived.ADJOINT_A) ? 1 : 0, columns = (int) shape.dim(1);
        boolean turned = c.get(TfDerived.ADJOINT_B);
        int depth = c.dim(3, turned ? 1 : 0);
        long[] places = c.longs(0);
        double[] values = c.doubles(1), dense = c.doubles(3), y = new double[Tensor.lengthOf(shape)];
        for (int i = 0; i < values.length; i++) {
            int row = Elements.checkIndex(places[2 * i + outer], shape.dim(0));
            int k = Elements.checkIndex(places[2 * i + 1 - outer], depth);
            for (int j = 0; j < columns; j++)
                y[row * columns + j] += values[i] * dense[turned ? j * depth + k : k * columns + j];
        }
        return c.result(shape, y);
    }

    private static List<Tensor> unravel(Call c) {
        long[] flat = c.longs(0), dims = c.longs(1), places = new long[dims.length * flat.length];
        c.require(Arrays.stream(dims).allMatch(size -> size > 0), "the sizes must be positive");
        for (int i = 0; i < flat.length; i++) {
            long rest = flat[i];
            for (int axis = dims.length - 1; axis >= 0; axis--) {
                places[axis * flat.length + i] = rest % dims[axis];
                rest /= dims[axis];
            }
            c.require(rest == 0, "an index is out of bounds");
        }
        return List.of(Tensor.ofLongs(c.resultType(0), c.infer().resultType(0).shape(), places));
    }
}
