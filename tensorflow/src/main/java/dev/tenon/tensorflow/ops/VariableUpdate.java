package dev.tenon.tensorflow.ops;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import java.util.List;

/**
 * An op that changes the variable in its first operand to a pure function of the old value and its other operands. The
 * form for reference variables also gives the reference back.
 */
public final class VariableUpdate extends OpDef {
    private final String function;
    private final boolean byRows;

    private VariableUpdate(String name, String function, boolean byRows) {
        super("tf." + name, "Changes a variable by " + function + ".", Semantics.UNKNOWN);
        this.function = function;
        this.byRows = byRows;
    }

    static void declare() {
        for (String change : List.of("Add", "Sub")) {
            String function = change.equals("Add") ? "AddV2" : change;
            declare(function, false, "Assign" + change, "Assign" + change + "VariableOp");
        }
        for (String change : List.of("Update", "Add", "Sub", "Min", "Max")) {
            declare("TensorScatter" + change, true, "Scatter" + change, "ResourceScatter" + change);
            declare("TensorScatter" + change, false, "ScatterNd" + change, "ResourceScatterNd" + change);
        }
        declare("TensorStridedSliceUpdate", false, "StridedSliceAssign", "ResourceStridedSliceAssign");
    }

    private static void declare(String function, boolean byRows, String... names) {
        for (String name : names) TfOps.DIALECT.add(new VariableUpdate(name, function, byRows));
    }

    /** The op that computes the new value. */
    public OpDef function() {
        return TfOps.DIALECT.op("tf." + function);
    }

    /** Whether each index is one number, which picks a row, where the function takes a vector of coordinates. */
    public boolean byRows() {
        return byRows;
    }
}
