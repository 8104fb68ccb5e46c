package dev.tenon.stablehlo.attr;

import dev.tenon.ir.Attribute;
import java.util.List;

/** How the axes of a {@code scatter} correspond. */
public record ScatterAxes(
        List<Integer> window,
        List<Integer> inserted,
        List<Integer> operandBatch,
        List<Integer> indicesBatch,
        List<Integer> indexed,
        int indexVector)
        implements Attribute.OfDialect {
    @Override
    public String spelling() {
        return new Fields("scatter")
                .add("update_window_dims", window)
                .add("inserted_window_dims", inserted)
                .add("input_batching_dims", operandBatch)
                .add("scatter_indices_batching_dims", indicesBatch)
                .add("scatter_dims_to_operand_dims", indexed)
                .add("index_vector_dim", indexVector)
                .toString();
    }
}
