package dev.tenon.stablehlo.attr;

import dev.tenon.ir.Attribute;
import java.util.List;

/** How the axes of a {@code gather} correspond. */
public record GatherAxes(
        List<Integer> offsets,
        List<Integer> collapsed,
        List<Integer> operandBatch,
        List<Integer> indicesBatch,
        List<Integer> indexed,
        int indexVector)
        implements Attribute.OfDialect {
    @Override
    public String spelling() {
        return new Fields("gather")
                .add("offset_dims", offsets)
                .add("collapsed_slice_dims", collapsed)
                .add("operand_batching_dims", operandBatch)
                .add("start_indices_batching_dims", indicesBatch)
                .add("start_index_map", indexed)
                .add("index_vector_dim", indexVector)
                .toString();
    }
}
