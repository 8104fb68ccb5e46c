package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tenon.ir.OpDef;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An operator as a file has it.
 *
 * @param id its number among all operators of the file
 * @param inputs numbers in its subgraph, as are the outputs
 * @param optionsId the number of its options table, in the second union if {@code inSecondUnion}
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record FileOperator(
        int id,
        Code code,
        int[] inputs,
        int[] outputs,
        List<FileTensor> results,
        List<FileTensor> intermediates,
        int optionsId,
        boolean inSecondUnion,
        @Nullable Table options,
        MemorySegment customOptions,
        MemorySegment mutatedInputs) {
    /** An {@code OperatorCode}. {@code custom} is empty for a builtin. */
    record Code(int builtin, int version, String custom) {
        /** Codes from here on do not fit the one-byte field that old runtimes read. */
        private static final int FIRST_WIDE = 127;

        static Code read(Table table) {
            int builtin = Math.max(table.u8(0), table.i32(3));
            return new Code(
                    builtin, table.has(2) ? table.i32(2) : 1, builtin == Tfl.CUSTOM.code() ? table.string(1) : "");
        }

        int write(FlatBufferBuilder out) {
            int name = custom.isEmpty() ? 0 : out.createString(custom);
            out.startTable(4);
            out.addOffset(1, name, 0);
            out.addInt(2, version, 1);
            out.addInt(3, builtin, 0);
            out.addByte(0, (byte) Math.min(builtin, FIRST_WIDE), 0);
            return out.endTable();
        }

        /** Null if Tenon does not know the operator. */
        @Nullable
        TflOp def() {
            return Builtins.BY_CODE.get(builtin);
        }

        /** As users see it: {@code conv_2d}, or the custom code. */
        String name() {
            TflOp def = def();
            if (!custom.isEmpty()) return custom;
            return def == null ? "builtin_" + builtin : def.shortName();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Code that
                    && builtin == that.builtin
                    && version == that.version
                    && custom.equals(that.custom);
        }

        @Override
        public int hashCode() {
            return 31 * builtin + version + custom.hashCode();
        }
    }

    private static final class Builtins {
        static final Map<Integer, TflOp> BY_CODE = new HashMap<>();

        static {
            for (OpDef each : Tfl.DIALECT.ops()) {
                if (each instanceof TflOp def && def.code() != TflOp.NO_CODE) BY_CODE.put(def.code(), def);
            }
        }
    }

    static FileOperator read(int id, Table table, List<Code> codes, List<FileTensor> tensors) {
        int[] inputs = table.ints(1);
        for (int input : inputs) if (input != Subgraph.NO_TENSOR) Malformed.index("tensor", input, tensors.size());
        int[] outputs = table.ints(2);
        boolean second = table.u8(3) == 0;
        int optionsId = table.u8(second ? 11 : 3);
        MemorySegment custom = table.i64(9) > 1 ? table.range(table.i64(9), table.i64(10)) : table.vector(5, 1);
        MemorySegment mutated = table.vector(7, 1);
        table.charge(custom.byteSize() + mutated.byteSize());
        return new FileOperator(
                id,
                codes.get(Malformed.index("operator code", table.i32(0), codes.size())),
                inputs,
                outputs,
                TfliteFile.select(tensors, outputs),
                TfliteFile.select(tensors, table.ints(8)),
                optionsId,
                second,
                optionsId == 0 ? null : table.table(second ? 12 : 4),
                custom,
                mutated);
    }
}
