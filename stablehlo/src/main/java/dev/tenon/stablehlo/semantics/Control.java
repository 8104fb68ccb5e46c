package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.kernels.Loop;
import java.util.ArrayList;
import java.util.List;

/** The ops that choose or repeat regions. */
public enum Control implements Interpreter.Directs {
    /** The first of two regions if the operand is true. */
    IF,
    /** The region of an index, and the last one for an index out of range. */
    CASE,
    /** The second region, for as long as the first says true. */
    WHILE;

    @Override
    public void infer(Inference op) {
        if (this == WHILE) inferLoop(op);
        else inferChoice(op);
    }

    private void inferChoice(Inference op) {
        DType selector = this == IF ? DType.BOOL : DType.I32;
        Operands.requireFit("the operands are", Operands.types(op), List.of(TensorType.of(selector)));
        if (this == IF) op.require(op.regionCount() == 2, "there must be two branches");
        List<Type> joined = new ArrayList<>(op.yields(0, List.of()));
        for (int branch = 0; branch < op.regionCount(); branch++) {
            List<Type> given = branch == 0 ? joined : op.yields(branch, List.of());
            Operands.requireFit("branch " + branch + " gives", given, op.declared());
            for (int i = 0; i < joined.size(); i++) {
                if (joined.get(i) instanceof TensorType type) joined.set(i, type.join((TensorType) given.get(i)));
            }
        }
        Operands.results(op, joined);
    }

    private static void inferLoop(Inference op) {
        List<Type> carried = Operands.types(op);
        op.require(op.regionCount() == 2, "there must be a condition and a body");
        Block condition = op.body(0), body = op.body(1);
        Operands.requireFit("the condition takes", Operation.typesOf(condition.arguments()), carried);
        Operands.requireFit("the condition gives", Operands.given(condition), List.of(TensorType.of(DType.BOOL)));
        Operands.requireFit("the body takes", Operation.typesOf(body.arguments()), carried);
        Operands.requireFit("the body gives", Operands.given(body), carried);
        Operands.requireFit("the results are", op.declared(), carried);
        if (carried.stream().allMatch(TensorType.class::isInstance) && !isSettled(op)) Loop.WHILE.infer(op);
    }

    /** Whether nothing is left to learn, which spares inferring the body again for each loop around this one. */
    private static boolean isSettled(Inference op) {
        List<Type> types = new ArrayList<>(op.declared());
        types.addAll(Operation.typesOf(op.body(0).arguments()));
        types.addAll(Operation.typesOf(op.body(1).arguments()));
        return types.stream().allMatch(type -> ((TensorType) type).shape().isStatic());
    }

    /** The region that an IF or a CASE runs for this value of its operand. */
    public static Block chosen(Operation op, Tensor selector) {
        long index = op.def().semantics() == IF ? 1 - selector.asLong() : selector.asLong();
        int count = op.regions().size();
        return op.body(index < 0 || index >= count ? count - 1 : (int) index);
    }

    @Override
    public List<Tensor> run(Operation op, List<Tensor> operands, Interpreter interpreter) {
        if (this != WHILE) return interpreter.run(chosen(op, operands.getFirst()), List.of());
        List<Tensor> carried = operands;
        for (long done = 0; interpreter.run(op.body(0), carried).getFirst().asLong() != 0; done++) {
            Interpreter.requireEnd(done, interpreter.mostIterations());
            carried = interpreter.run(op.body(1), carried);
        }
        return carried;
    }
}
