package dev.tenon.stablehlo.attr;

import dev.tenon.ir.Attribute;
import java.util.List;

/** The axes that a {@code dot_general} pairs, and those that it sums over. */
public record DotAxes(
        List<Integer> lhsBatch, List<Integer> rhsBatch, List<Integer> lhsContracted, List<Integer> rhsContracted)
        implements Attribute.OfDialect {
    @Override
    public String spelling() {
        return new Fields("dot")
                .add("lhs_batching_dimensions", lhsBatch)
                .add("rhs_batching_dimensions", rhsBatch)
                .add("lhs_contracting_dimensions", lhsContracted)
                .add("rhs_contracting_dimensions", rhsContracted)
                .toString();
    }
}
