package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The schema's {@code SparsityParameters}. The tensor's axes, and then those of its blocks, are visited in {@code
 * order}; at each level either every index is stored, or those that a compressed-row index lists.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Sparsity(int[] order, int[] blockAxes, List<Level> levels) {
    /** A few bytes can describe any number of zeros, so only this many elements per stored byte are believed. */
    private static final long MAX_RATIO = 1000;

    private static final long ALWAYS_BELIEVED = 1 << 22;

    /** A {@code DimensionMetadata}. */
    record Level(boolean isSparse, int size, Indices segments, Indices indices) {}

    /** A {@code SparseIndexVector}: of kind 1, 2 or 3 for 32, 16 or 8 bits, or 0 if there is none. */
    record Indices(int kind, MemorySegment data) {
        static Indices read(Table level, int field) {
            int kind = Malformed.index("the kind of sparse index", level.u8(field), 4);
            Table values = level.table(field + 1);
            if (kind == 0 || values == null) return new Indices(0, MemorySegment.NULL);
            MemorySegment data = values.vector(0, widthOf(kind));
            level.charge(data.byteSize());
            return new Indices(kind, data);
        }

        private static int widthOf(int kind) {
            return 8 >> kind;
        }

        int get(long index) {
            long at = Malformed.index("sparse index", index, (int) (data.byteSize() / widthOf(kind)));
            return switch (kind) {
                case 1 -> data.getAtIndex(Table.INT, at);
                case 2 -> Short.toUnsignedInt(data.getAtIndex(Table.SHORT, at));
                default -> Byte.toUnsignedInt(data.get(ValueLayout.JAVA_BYTE, at));
            };
        }

        int write(FlatBufferBuilder out) {
            return kind == 0 ? 0 : Vectors.table(out, Vectors.raw(out, data, widthOf(kind), Integer.BYTES));
        }
    }

    static @Nullable Sparsity read(@Nullable Table table) {
        if (table == null) return null;
        List<Level> levels = new ArrayList<>();
        for (Table level : table.tables(2)) {
            levels.add(new Level(level.bool(0), level.i32(1), Indices.read(level, 2), Indices.read(level, 4)));
        }
        return new Sparsity(table.ints(0), table.ints(1), levels);
    }

    int write(FlatBufferBuilder out) {
        List<Integer> tables = new ArrayList<>();
        for (Level level : levels) {
            int[] children = {0, 0, 0, level.segments.write(out), 0, level.indices.write(out)};
            out.startTable(children.length);
            out.addInt(1, level.size, 0);
            out.addBoolean(0, level.isSparse, false);
            out.addByte(2, (byte) level.segments.kind, 0);
            out.addByte(4, (byte) level.indices.kind, 0);
            tables.add(Vectors.endTable(out, children));
        }
        return Vectors.table(out, Vectors.ints(out, order), Vectors.ints(out, blockAxes), Vectors.tables(out, tables));
    }

    /** The tensor with its zeros, which is unpacked only if somebody reads it. */
    Tensor dense(TensorType type, MemorySegment values, String file) {
        if (type.shape().size() > Math.max(ALWAYS_BELIEVED, MAX_RATIO * values.byteSize())) {
            throw new Malformed("a sparse " + type + " is said to fit in " + values.byteSize() + " bytes");
        }
        Unpacker unpacker = new Unpacker(type, values);
        return Tensor.deferred(type, List.of(), () -> {
            try {
                byte[] dense = new byte[Tensor.lengthOf(Shape.of(type.shape().size() * unpacker.width))];
                if (dense.length > 0) unpacker.copy(0, 0, 0, MemorySegment.ofArray(dense));
                return Tensor.of(type, MemorySegment.ofArray(dense));
            } catch (Malformed | InvalidOpException e) {
                throw Malformed.in(file, e);
            }
        });
    }

    private final class Unpacker {
        private final MemorySegment values;
        private final int width;

        /** By axis, the tensor's and then the blocks': how many indices it has, and how far one moves in the result. */
        private final long[] extents;

        private final long[] strides;

        Unpacker(TensorType type, MemorySegment values) {
            this.values = values;
            width = type.dtype().bytes();
            int rank = type.shape().rank();
            int count = rank + blockAxes.length;
            int[] sorted = order.clone();
            Arrays.sort(sorted);
            boolean fits = levels.size() == count && order.length == count && blockAxes.length <= rank && width > 0;
            for (int i = 0; fits && i < count; i++) fits = sorted[i] == i;
            if (!fits) throw new Malformed("the sparse layout of a " + type + " does not list each axis once");
            extents = Arrays.copyOf(type.shape().dims(), count);
            strides = new long[count];
            for (int axis = rank - 1; axis >= 0; axis--) {
                strides[axis] = axis == rank - 1 ? 1 : strides[axis + 1] * extents[axis + 1];
            }
            for (int level = 0; level < count; level++) {
                if (order[level] >= rank)
                    split(order[level], blockAxes[order[level] - rank], rank, levels.get(level).size);
            }
        }

        private void split(int inner, int axis, int rank, int block) {
            if (block <= 0 || extents[Malformed.index("a tensor's axis", axis, rank)] % block != 0) {
                throw new Malformed("blocks of size " + block + " do not tile a sparse tensor");
            }
            extents[inner] = block;
            strides[inner] = strides[axis];
            extents[axis] /= block;
            strides[axis] *= block;
        }

        /** Copies all below the {@code node}th stored index of the level above. */
        void copy(int depth, long node, long target, MemorySegment dense) {
            if (depth == order.length) {
                long at = Malformed.index("sparse value", node, (int) (values.byteSize() / width));
                MemorySegment.copy(values, at * width, dense, target * width, width);
                return;
            }
            Level level = levels.get(depth);
            int extent = (int) extents[order[depth]];
            long first = level.isSparse ? level.segments.get(node) : node * extent;
            long end = level.isSparse ? level.segments.get(node + 1) : first + extent;
            if (end - first > extent) throw new Malformed("a sparse row has more elements than a dense one");
            for (long i = first; i < end; i++) {
                long index = level.isSparse ? Malformed.index("column", level.indices.get(i), extent) : i - first;
                copy(depth + 1, i, target + index * strides[order[depth]], dense);
            }
        }
    }
}
