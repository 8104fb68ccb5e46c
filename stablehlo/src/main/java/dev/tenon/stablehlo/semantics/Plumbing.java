package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TupleType;
import dev.tenon.ir.Type;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.types.HloTypes;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ops that compute nothing themselves, but pass tensors, tuples and tokens along. */
public enum Plumbing implements Interpreter.Directs {
    TUPLE,
    TUPLE_ELEMENT,
    BARRIER,
    /** A token from any number of them. */
    AFTER_ALL,
    /** A call of the op's decomposition. */
    COMPOSITE;

    @Override
    public void infer(Inference op) {
        List<Type> operands = Operands.types(op);
        switch (this) {
            case TUPLE -> Operands.results(op, List.of(new TupleType(operands)));
            case TUPLE_ELEMENT -> Operands.results(op, List.of(element(operands, op.get(HloAttrs.INDEX))));
            case BARRIER -> Operands.results(op, operands);
            case AFTER_ALL -> {
                Operands.requireFit("the operands are", operands, Collections.nCopies(operands.size(), HloTypes.TOKEN));
                op.result(HloTypes.TOKEN);
            }
            case COMPOSITE ->
                op.require(op.get(HloAttrs.NAME).indexOf('.') > 0, "its name must have a namespace, as in \"my.op\"");
        }
    }

    @Override
    public @Nullable Attr<String> callee() {
        return this == COMPOSITE ? HloAttrs.DECOMPOSITION : null;
    }

    private static Type element(List<Type> operands, int index) {
        if (operands.size() != 1 || !(operands.getFirst() instanceof TupleType tuple))
            throw new InvalidOpException("the operand must be one tuple");
        if (index < 0 || index >= tuple.elements().size())
            throw new InvalidOpException(tuple + " has no element " + index);
        return tuple.elements().get(index);
    }

    @Override
    public List<Tensor> run(Operation op, List<Tensor> operands, Interpreter interpreter) {
        if (this == COMPOSITE) return interpreter.call(op.get(HloAttrs.DECOMPOSITION), operands);
        if (this != TUPLE_ELEMENT) return operands;
        List<Type> earlier = ((TupleType) op.operand(0).type()).elements().subList(0, op.get(HloAttrs.INDEX));
        int start = Interpreter.tensorsIn(new TupleType(earlier));
        return operands.subList(start, start + Interpreter.tensorsIn(op.result().type()));
    }
}
