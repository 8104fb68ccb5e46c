package dev.tenon.lowering.array;

import dev.tenon.ir.DType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;

/** Moves strings where a kernel takes none: the op moves their positions, and a gather looks them up. */
final class Strings {
    static final Rule RULE = Rule.of(
            "move-strings-by-position",
            List.of(TfArray.TRANSPOSE, TfArray.SPLIT, TfArray.SPLIT_V, TfArray.BROADCAST_TO),
            Strings::byPosition);

    private Strings() {}

    private static Outcome byPosition(Match m) {
        if (m.result().element() != DType.STRING) return m.decline("");
        int data = m.root().is(TfArray.SPLIT) ? 1 : 0;
        List<Type> types = new ArrayList<>();
        for (Value result : m.root().results()) types.add(result.tensorType().with(DType.I32));
        List<Value> moved = m.edit(m.root())
                .setOperand(data, Dims.numbers(m, m.operand(data)))
                .types(types)
                .values();
        Value strings = Dims.flatten(m, m.operand(data));
        return m.replaceWith(moved.stream()
                .map(positions -> Dims.gather(m, strings, positions, 0))
                .toList());
    }
}
