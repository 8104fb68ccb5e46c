package dev.tenon.tensorflow.reference;

import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Reference loops of arithmetic on complex numbers. */
final class ComplexLoops {
    private ComplexLoops() {}

    private record Complex(double re, double im) {
        Complex conjugate() {
            return new Complex(re, -im);
        }

        Complex times(Complex other) {
            return new Complex(re * other.re - im * other.im, re * other.im + im * other.re);
        }

        Complex scaled(double factor) {
            return new Complex(re * factor, im * factor);
        }
    }

    static void declare() {
        Loops.add(c -> c.resultType(0).isComplex() ? each(c, (a, _) -> a.conjugate()) : c.tensors(), "Conj");
        Loops.add(c -> each(c, (a, _) -> a.scaled(-1)), "Neg");
        Loops.add(c -> each(c, (a, _) -> new Complex(Math.cos(a.im), Math.sin(a.im)).scaled(Math.exp(a.re))), "Exp");
        Loops.add(c -> each(c, (a, b) -> new Complex(a.re + b.re, a.im + b.im)), "Add", "AddV2");
        Loops.add(c -> each(c, (a, b) -> new Complex(a.re - b.re, a.im - b.im)), "Sub");
        Loops.add(c -> each(c, Complex::times), "Mul", "Square");
        Loops.add(
                c -> each(c, (a, b) -> a.times(b.conjugate()).scaled(1 / (b.re * b.re + b.im * b.im))),
                "Div",
                "RealDiv");
        Loops.add(c -> each(c, (a, _) -> new Complex(Math.log(Math.hypot(a.re, a.im)), Math.atan2(a.im, a.re))), "Log");
        Loops.add(ComplexLoops::linear, "Sum", "Mean", "Cumsum", "UnsortedSegmentSum");
        Loops.add(c -> product(c, false, false), "MatMul");
        Loops.add(
                c -> product(c, c.get(TfNn.ADJ_X), c.get(TfNn.ADJ_Y)), "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3");
    }

    /** An op that only adds treats the two parts of its first operand alike. */
    private static @Nullable List<Tensor> linear(Call c) {
        if (!c.resultType(0).isComplex()) return null;
        List<Tensor> parts = new ArrayList<>();
        for (Tensor part : parts(c.tensor(0), false)) {
            List<Tensor> operands = new ArrayList<>(c.tensors());
            operands.set(0, part);
            parts.addAll(c.giving(part.dtype()).as(c.op().def(), operands));
        }
        return c.as(TfMath.COMPLEX, parts);
    }

    private static @Nullable List<Tensor> product(Call c, boolean conjugateLeft, boolean conjugateRight) {
        if (!c.resultType(0).isComplex()) return null;
        List<Tensor> terms = new ArrayList<>();
        for (Tensor a : parts(c.tensor(0), conjugateLeft)) {
            for (Tensor b : parts(c.tensor(1), conjugateRight))
                terms.addAll(c.giving(a.dtype()).as(c.op().def(), a, b));
        }
        return c.as(
                TfMath.COMPLEX,
                Elements.evaluate(TfMath.SUB, terms.get(0), terms.get(3)),
                Elements.evaluate(TfMath.ADD_V2, terms.get(1), terms.get(2)));
    }

    private static List<Tensor> parts(Tensor x, boolean conjugated) {
        Tensor imaginary = Elements.evaluate(TfMath.IMAG, partOf(x.dtype()), List.of(x));
        return List.of(
                Elements.evaluate(TfMath.REAL, partOf(x.dtype()), List.of(x)),
                conjugated ? Elements.evaluate(TfMath.NEG, imaginary) : imaginary);
    }

    private static DType partOf(DType complex) {
        return complex == DType.C128 ? DType.F64 : DType.F32;
    }

    /** Applies a function to the elements of the first operand and of the last, which may be the same. */
    private static @Nullable List<Tensor> each(Call c, BinaryOperator<Complex> function) {
        if (!c.resultType(0).isComplex()) return null;
        TensorType type = c.infer().resultType(0);
        TensorType flat = TensorType.of(partOf(type.dtype()), 2 * type.shape().size());
        double[] a =
                Elements.broadcast(c.tensor(0), type.shape()).reinterpret(flat).doubles();
        double[] b = Elements.broadcast(c.tensors().getLast(), type.shape())
                .reinterpret(flat)
                .doubles();
        double[] y = new double[a.length];
        for (int i = 0; i < y.length; i += 2) {
            Complex result = function.apply(new Complex(a[i], a[i + 1]), new Complex(b[i], b[i + 1]));
            y[i] = result.re;
            y[i + 1] = result.im;
        }
        return List.of(Tensor.ofDoubles(flat.dtype(), flat.shape(), y).reinterpret(type));
    }
}
