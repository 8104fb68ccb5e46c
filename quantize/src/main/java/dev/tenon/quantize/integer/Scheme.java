package dev.tenon.quantize.integer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.lite.fuse.Linear;
import dev.tenon.lite.ops.TflOp;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one builtin computes on integers. Its float operands are activations, except the weights and bias of a weighted
 * op; operands of other types are left alone.
 *
 * @param storages how its activations can be stored
 * @param floor the finest step of the result that the kernel can rescale to
 */
record Scheme(TflOp def, Kind kind, List<DType> storages, Floor floor, List<Limit> limits) {
    /** Where the result's scale comes from. */
    enum Kind {
        WEIGHTED("its own; weights are symmetric"),
        RESCALING("its own"),
        /** See {@link FusedLstm}. */
        RECURRENT("its own; the cell state has 16 bits"),
        /** The op only states a type, and goes. */
        TRAINED("that of its levels; the operator goes"),
        TIED("that of the operands"),
        /** Like {@link #TIED}, for an op that does no arithmetic. */
        MOVING("that of the operands"),
        /** Fixed to [0, 1). */
        PROBABILITY("fixed, for [0, 1)"),
        /** Fixed to [-1, 1). */
        UNIT("fixed, for [-1, 1)"),
        /** Fixed to (-16, 0]. */
        LOG_PROBABILITY("fixed, for (-16, 0]"),
        /** The result is a position or a truth value. */
        JUDGING("none"),
        /** The operand's elements are not read, so any type will do. */
        MEASURING("none");

        final String resultScale;

        Kind(String resultScale) {
            this.resultScale = resultScale;
        }

        boolean ties() {
            return this == TIED || this == MOVING;
        }

        private @Nullable QuantizedType fixed(DType storage) {
            boolean wide = storage == DType.I16;
            return switch (this) {
                case PROBABILITY -> wide ? Types.of(storage, 0x1p-15, 0) : Types.of(storage, 0x1p-8, -128);
                case UNIT -> Types.of(storage, wide ? 0x1p-15 : 0x1p-7, 0);
                case LOG_PROBABILITY -> Types.of(storage, 0x1p-4, 127);
                default -> null;
            };
        }
    }

    /** Takes each storage that the op's declaration does. */
    static Scheme row(TflOp def, Kind kind) {
        List<DType> storages = Stream.of(DType.I8, DType.I16)
                .filter(each -> kind == Kind.MEASURING
                        || def.versionByType().isEmpty()
                        || def.versionByStorage().containsKey(each))
                .toList();
        return new Scheme(def, kind, storages, Floor.NONE, List.of());
    }

    Scheme only(DType storage) {
        return new Scheme(def, kind, List.of(storage), floor, limits);
    }

    Scheme with(Floor other) {
        return new Scheme(def, kind, storages, other, limits);
    }

    Scheme with(Limit... others) {
        return new Scheme(def, kind, storages, floor, List.of(others));
    }

    /** The type that the op demands of its result, if it does. */
    @Nullable
    QuantizedType fixed(Operation op, DType storage) {
        return kind == Kind.TRAINED ? TrainedLevels.of(op).type(storage) : kind.fixed(storage);
    }

    /** The positions of the operands that are activations. */
    List<Integer> activations(Operation op) {
        if (kind == Kind.WEIGHTED) return List.of(Linear.of(op).input);
        if (kind == Kind.RECURRENT) return List.of(0);
        if (kind == Kind.MEASURING) return List.of();
        List<Integer> positions = new ArrayList<>();
        for (int i = 0; i < op.operandCount(); i++) if (Types.isFloat(op.operand(i))) positions.add(i);
        return positions;
    }
}
