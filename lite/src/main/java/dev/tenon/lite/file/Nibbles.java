package dev.tenon.lite.file;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.DType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** Packs 4-bit integers two to a byte, the lower half first. It is an op so that large weights are packed in bands. */
final class Nibbles implements Semantics {
    private static final OpDef PACK = new OpDef("file.pack_nibbles", "", new Nibbles(), Trait.PURE);

    private Nibbles() {}

    /** The bytes that a file has for integers that are held one to a byte. */
    static Tensor packed(Tensor integers) {
        long size = integers.size();
        long width = size % 2 == 0 ? 2 : size;
        Tensor rows = integers.reinterpret(TensorType.of(DType.I8, size / width, width));
        return Folding.evaluate(Inference.of(PACK, Attributes.EMPTY, List.of(rows), List.of()))
                .getFirst();
    }

    @Override
    public void infer(Inference op) {
        op.result(DType.U8, op.shape(0).withDim(1, Math.ceilDiv(op.shape(0).dim(1), 2)));
    }

    @Override
    public int operandAxis(Inference op, int operand, int axis) {
        return axis == 0 ? 0 : WHOLE;
    }

    @Override
    public boolean canEvaluate(Inference op) {
        return true;
    }

    @Override
    public List<Tensor> evaluate(Inference op) {
        byte[] wide = op.tensor(0).data().toArray(ValueLayout.JAVA_BYTE);
        byte[] pairs = new byte[Math.ceilDiv(wide.length, 2)];
        for (int i = 0; i < wide.length; i++) pairs[i >> 1] |= (byte) ((wide[i] & 0xf) << (4 * (i & 1)));
        return List.of(Tensor.of(op.resultType(0), MemorySegment.ofArray(pairs)));
    }
}
