package dev.tenon.testkit;

import com.google.flatbuffers.FlatBufferBuilder;

/** Writes a .tflite file of one op from x to y, slot by slot, so that the oracle is tested without Tenon's writer. */
final class OneOpModel {
    static final int FLOAT32 = 0;
    static final int STRING = 5;
    static final int BOOL = 6;
    static final int COMPLEX64 = 8;
    static final int INT8 = 9;

    static final int LOGISTIC = 14;
    static final int SQUEEZE = 43;
    static final int UNKNOWN_OP = 9999;

    private final FlatBufferBuilder out = new FlatBufferBuilder();

    private OneOpModel() {}

    static byte[] of(int opcode, int type) {
        return new OneOpModel().model(opcode, type);
    }

    private byte[] model(int opcode, int type) {
        int operator = table(0, ints(0), ints(1));
        int subgraph = table(tables(tensor("x", type), tensor("y", type)), ints(0), ints(1), tables(operator));
        int subgraphs = tables(subgraph);
        int codes = tables(code(opcode));
        int buffers = tables(table());
        int signatures = tables(table(tables(port("in", 0)), tables(port("out", 1)), out.createString("main")));
        out.startTable(8);
        out.addInt(0, 3, 0);
        out.addOffset(1, codes, 0);
        out.addOffset(2, subgraphs, 0);
        out.addOffset(4, buffers, 0);
        out.addOffset(7, signatures, 0);
        out.finish(out.endTable(), "TFL3");
        return out.sizedByteArray();
    }

    private int code(int opcode) {
        out.startTable(4);
        out.addInt(3, opcode, 0);
        return out.endTable();
    }

    private int tensor(String name, int type) {
        int text = out.createString(name);
        int shape = ints(2);
        out.startTable(4);
        out.addOffset(0, shape, 0);
        out.addByte(1, (byte) type, 0);
        out.addOffset(3, text, 0);
        return out.endTable();
    }

    private int port(String name, int tensor) {
        int text = out.createString(name);
        out.startTable(2);
        out.addOffset(0, text, 0);
        out.addInt(1, tensor, 0);
        return out.endTable();
    }

    private int table(int... offsets) {
        out.startTable(offsets.length);
        for (int slot = 0; slot < offsets.length; slot++) {
            out.addOffset(slot, offsets[slot], 0);
        }
        return out.endTable();
    }

    private int tables(int... offsets) {
        return out.createVectorOfTables(offsets);
    }

    private int ints(int only) {
        out.startVector(Integer.BYTES, 1, Integer.BYTES);
        out.addInt(only);
        return out.endVector();
    }
}
