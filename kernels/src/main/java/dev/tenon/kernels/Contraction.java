package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Einsum: sums the product of the operands over the labels that the result lacks. */
public record Contraction(Attr<String> equation) implements Semantics {
    private static final int BLOCK = 64;

    @Override
    public void infer(Inference op) {
        op.require(op.operandCount() == 1 || op.operandCount() == 2, "expected one or two operands");
        List<Shape> shapes = new ArrayList<>();
        for (int i = 0; i < op.operandCount(); i++) shapes.add(op.shape(i));
        Equation parsed = Equation.parse(op.get(equation), shapes);
        if (parsed == null) {
            op.result(Shape.UNRANKED);
            return;
        }
        // The summed labels are sized too, which checks that the operands agree on them.
        Shape all = parsed.sizes(parsed.output() + String.join("", parsed.inputs()), shapes);
        op.result(all.slice(0, parsed.output().length()));
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return handles(op);
    }

    static boolean handles(Inference op) {
        return op.element(0) instanceof DType type
                && (type.isFloat() || type.isInteger())
                && op.element(op.operandCount() - 1) == type;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        List<Tensor> operands = new ArrayList<>();
        for (int i = 0; i < op.operandCount(); i++) operands.add(op.tensor(i));
        return List.of(evaluate(op.get(equation), operands, op.resultType(0)));
    }

    static Tensor evaluate(String text, List<Tensor> operands, TensorType type) {
        List<Shape> shapes = operands.stream().map(Tensor::shape).toList();
        Equation equation = Objects.requireNonNull(Equation.parse(text, shapes));
        String summed = Equation.without(String.join("", equation.inputs()), equation.output());
        Shape inner = equation.sizes(summed, shapes);
        boolean single = operands.size() == 1;
        Tensor a = operands.getFirst();
        Tensor b = single ? Tensor.scalar(a.dtype(), 1) : operands.getLast();
        String aLabels = equation.inputs().getFirst();
        String bLabels = single ? "" : equation.inputs().getLast();
        int[] aStarts = offsets(equation.output(), type.shape(), aLabels, a.shape());
        int[] bStarts = offsets(equation.output(), type.shape(), bLabels, b.shape());
        int[] aSteps = offsets(summed, inner, aLabels, a.shape());
        int[] bSteps = offsets(summed, inner, bLabels, b.shape());
        if (a.dtype().isInteger()) {
            long[] x = a.longs();
            long[] y = b.longs();
            long[] sums = new long[aStarts.length];
            for (int i = 0; i < sums.length; i++) {
                for (int k = 0; k < aSteps.length; k++)
                    sums[i] += x[aStarts[i] + aSteps[k]] * y[bStarts[i] + bSteps[k]];
            }
            return Tensor.ofLongs(type.dtype(), type.shape(), sums);
        }
        double[] x = a.doubles();
        double[] y = b.doubles();
        double[] sums = new double[aStarts.length];
        // Neighbouring sums read neighbouring elements, so a block of them stays in the cache.
        for (int first = 0; first < sums.length; first += BLOCK) {
            int end = Math.min(first + BLOCK, sums.length);
            for (int k = 0; k < aSteps.length; k++) {
                int aStep = aSteps[k];
                int bStep = bSteps[k];
                for (int i = first; i < end; i++) sums[i] += x[aStarts[i] + aStep] * y[bStarts[i] + bStep];
            }
        }
        return Tensor.ofDoubles(type.dtype(), type.shape(), sums);
    }

    /** For each combination of the {@code varied} labels in row-major order, how far it moves in an operand. */
    private static int[] offsets(String varied, Shape sizes, String labels, Shape operand) {
        int[] offsets = new int[Tensor.lengthOf(sizes)];
        int filled = 1;
        for (int i = varied.length() - 1; i >= 0 && offsets.length > 0; i--) {
            int pitch = 0;
            for (int axis = 0; axis < labels.length(); axis++) {
                boolean moves = labels.charAt(axis) == varied.charAt(i) && operand.dim(axis) > 1;
                pitch = pitch * (int) operand.dim(axis) + (moves ? 1 : 0);
            }
            int block = filled;
            filled *= (int) sizes.dim(i);
            for (int at = block; at < filled; at++) offsets[at] = offsets[at - block] + pitch;
        }
        return offsets;
    }
}
