package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Random numbers between two bounds, or around a mean with a deviation. The spec leaves open which they are. */
public enum Rng implements Interpreter.Directs {
    RNG;

    @Override
    public void infer(Inference op) {
        op.require(op.operandCount() == 3, "it must have two parameters and a shape");
        op.shape(0, 0);
        op.shape(1, 0);
        op.shape(2, 1);
        op.require(op.element(0).equals(op.element(1)), "the two parameters must have one element type");
        boolean normal = op.get(HloAttrs.RNG_DISTRIBUTION) == HloEnum.RngDistribution.NORMAL;
        if (op.element(0) instanceof DType dtype) {
            op.require(!dtype.isComplex(), "the numbers cannot be complex");
            op.require(!normal || dtype.isFloat(), "a normal distribution is one of floats");
        }
        if (op.element(2) instanceof DType dtype) op.require(dtype.isInteger(), "the shape must be of integers");
        op.result(op.shapeFrom(2));
    }

    @Override
    public List<Tensor> run(Operation op, List<Tensor> operands, Interpreter interpreter) {
        Shape shape = Shape.of(operands.get(2).longs());
        DType dtype = op.result().dtype();
        SplittableRandom random = interpreter.random();
        if (!dtype.isFloat()) {
            // Flipping the top bit puts unsigned integers in signed order.
            long flip = dtype == DType.U64 ? Long.MIN_VALUE : 0;
            long low = operands.get(0).asLong() ^ flip, high = operands.get(1).asLong() ^ flip;
            if (low >= high) throw new InvalidOpException("the range is empty");
            return List.of(Tensor.ofLongs(
                    dtype,
                    shape,
                    random.longs(Tensor.lengthOf(shape), low, high)
                            .map(x -> x ^ flip)
                            .toArray()));
        }
        double a = operands.get(0).asDouble(), b = operands.get(1).asDouble();
        boolean normal = op.get(HloAttrs.RNG_DISTRIBUTION) == HloEnum.RngDistribution.NORMAL;
        double[] values = new double[Tensor.lengthOf(shape)];
        Arrays.setAll(values, _ -> a + (normal ? b * random.nextGaussian() : (b - a) * random.nextDouble()));
        double[] rounded = Tensor.ofDoubles(dtype, shape, values).doubles();
        // Rounding must not reach the upper bound.
        if (!normal) Arrays.setAll(rounded, i -> rounded[i] < b ? rounded[i] : a);
        return List.of(Tensor.ofDoubles(dtype, shape, rounded));
    }
}
