package dev.tenon.kernels;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.List;

/** A real number that is read off each complex element. */
public enum ComplexPart implements Semantics {
    REAL,
    IMAG,
    ABS,
    ANGLE;

    /** Makes complex numbers of real and imaginary parts that broadcast. */
    public static final Semantics JOIN = new Semantics() {
        @Override
        public void infer(Inference op) {
            Numbers.requireSameElement(op, 0, 1);
            op.result(
                    op.dtype(0) == DType.F64 ? DType.C128 : DType.C64,
                    op.shape(0).broadcast(op.shape(1)));
        }

        @Override
        public boolean canEvaluate(Inference op) {
            return Numbers.isFloat(op.element(0));
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            Shape shape = op.resultType(0).shape();
            double[] parts = new double[Tensor.lengthOf(shape.concat(Shape.of(2)))];
            for (int part = 0; part < 2; part++) {
                double[] values = op.tensor(part).doubles();
                int[] sources = BroadcastRuns.sources(shape, op.shape(part));
                for (int i = 0; i < sources.length; i++) parts[2 * i + part] = values[sources[i]];
            }
            return List.of(join(op.resultType(0).dtype(), shape, parts));
        }
    };

    private static DType partType(DType complex) {
        return complex == DType.C128 ? DType.F64 : DType.F32;
    }

    /** The real and imaginary parts, in turns. */
    static double[] parts(Tensor x) {
        return x.reinterpret(TensorType.of(partType(x.dtype()), x.size(), 2)).doubles();
    }

    static Tensor join(DType complex, Shape shape, double[] parts) {
        return Tensor.ofDoubles(partType(complex), Shape.of(parts.length), parts)
                .reinterpret(new TensorType(complex, shape));
    }

    @Override
    public void infer(Inference op) {
        op.require(op.dtype(0).isComplex(), "the operand must be complex");
        op.result(partType(op.dtype(0)), op.shape(0));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        double[] parts = parts(op.tensor(0)), out = new double[parts.length / 2];
        for (int i = 0; i < out.length; i++) {
            double re = parts[2 * i], im = parts[2 * i + 1];
            out[i] = switch (this) {
                case REAL -> re;
                case IMAG -> im;
                case ABS -> StrictMath.hypot(re, im);
                case ANGLE -> StrictMath.atan2(im, re);
            };
        }
        return List.of(Tensor.ofDoubles(op.resultType(0).dtype(), op.shape(0), out));
    }
}
