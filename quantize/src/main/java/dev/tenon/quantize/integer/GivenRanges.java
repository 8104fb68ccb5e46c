package dev.tenon.quantize.integer;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.support.Texts;
import dev.tenon.kernels.FakeQuant;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.quantize.plan.Range;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** States the ranges that a user gave to inputs as training would have, so that {@link TrainedRanges} keeps to them. */
public final class GivenRanges {
    private GivenRanges() {}

    /** A name holds for every signature that has such an input. */
    public static void state(IrModule module, Map<String, Range> ranges) {
        Set<String> names = new LinkedHashSet<>();
        for (Func function : module.entryPoints()) {
            for (Value input : function.arguments()) {
                if (!Types.isFloat(input)) continue;
                String name = Signature.of(function).inputs().get(input.index());
                names.add(name);
                Range range = ranges.get(name);
                if (range != null) state(function, input, range);
            }
        }
        for (String name : ranges.keySet()) {
            if (names.contains(name)) continue;
            throw new Diagnostic(
                    "invalid-option",
                    "a range is given for " + Texts.quote(name) + ", which is not a float input",
                    "those are " + Texts.quoteSome(names),
                    "name one of them");
        }
    }

    private static void state(Func function, Value input, Range range) {
        Builder builder =
                new Builder(Tfl.CONST, Objects.requireNonNull(function.body().first()));
        builder.setLocation(Location.UNKNOWN);
        Operation levels = builder.op(TflMath.FAKE_QUANT, input)
                .set(FakeQuant.MIN, (float) range.low())
                .set(FakeQuant.MAX, (float) range.high())
                .set(TflMath.NUM_BITS, Byte.SIZE)
                .build();
        input.replaceAllUsesWith(levels.result());
        levels.setOperand(0, input);
    }
}
