package dev.tenon.quantize.accuracy;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.quantize.integer.Grids;
import dev.tenon.quantize.plan.Ranges;
import dev.tenon.quantize.plan.Settings;
import dev.tenon.quantize.weights.CompressWeights;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the passes that come later are going to store a float module. */
final class Destination {
    private final Grids grids;
    private final Settings settings;
    private final Map<Operation, QuantizedType> compressed;

    /** How many operands each constant is, by content. */
    private final Map<Object, Integer> readers = new HashMap<>();

    Destination(IrModule module, Settings settings, Ranges ranges, PassContext context) {
        this.compressed = new CompressWeights(settings).plannedTypes(module, context);
        this.grids = new Grids(module, settings, ranges);
        this.settings = settings;
        for (Operation op : module.walk()) {
            for (Value operand : op.operands()) {
                Tensor constant = operand.constant();
                if (constant != null) readers.merge(constant.contentKey(), 1, Integer::sum);
            }
        }
    }

    /**
     * The type to which an op's weights would be plainly rounded. Null if they stay float, or if other ops have the
     * same: fitted to each, they would be stored twice.
     */
    @Nullable
    QuantizedType weightsOf(Operation op, Tensor weights) {
        if (readers.getOrDefault(weights.contentKey(), 0) > 1) return null;
        return grids.placement().storageOf(op) == null
                ? compressed.get(op)
                : grids.weightType(op, settings.perTensor());
    }

    /** Null for a value that some op goes on to read as a float. */
    @Nullable
    QuantizedType typeOf(Value value) {
        QuantizedType given = grids.typeOf(value);
        if (given != null || value.isUnused()) return given;
        if (value.uses().stream().anyMatch(use -> grids.placement().storageOf(use.user()) == null)) return null;
        Use use = value.uses().getFirst();
        return grids.operandType(use.user(), use.index());
    }
}
