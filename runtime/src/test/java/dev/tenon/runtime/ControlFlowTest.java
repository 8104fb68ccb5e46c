package dev.tenon.runtime;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.testkit.Tensors.assertClose;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Func;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.file.TfliteWriter;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds loops, branches and variables against the real interpreter. */
class ControlFlowTest {
    /** Adds to a variable, once for each count up to {@code n}, its input's magnitude if the count is 1 and else its square. */
    static byte[] accumulator() {
        IrModule module = IrModule.create();
        Func function = module.addFunction("f");
        Value x = function.body().addArgument(TensorType.of(F32, 2));
        Value n = function.body().addArgument(TensorType.of(I32));
        Builder b = new Builder(Tfl.CONST, function.body(), Location.UNKNOWN);
        Value handle = handle(b);
        Value before = b.op(TflControl.READ_VARIABLE, handle).type(x.type()).value();
        Tensor one = Tensor.scalar(I32, 1);
        List<Type> types = List.of(n.type(), x.type());
        Block test = b.block(types, Tfl.YIELD, carried -> List.of(b.call(TflMath.LESS, carried.get(0), n)));
        Block body = b.block(types, Tfl.YIELD, carried -> {
            Value term = b.op(TflControl.IF, b.call(TflMath.EQUAL, carried.get(0), one))
                    .type(x.type())
                    .region(b.block(List.of(), Tfl.YIELD, _ -> List.of(b.call(TflMath.ABS, x))))
                    .region(b.block(List.of(), Tfl.YIELD, _ -> List.of(b.call(TflMath.SQUARE, x))))
                    .value();
            return List.of(b.call(TflMath.ADD, carried.get(0), one), b.call(TflMath.ADD, carried.get(1), term));
        });
        Value after = b.op(TflControl.WHILE, Tensor.scalar(I32, 0), before)
                .types(types)
                .region(test)
                .region(body)
                .build()
                .result(1);
        b.op(TflControl.ASSIGN_VARIABLE, handle, after).build();
        b.op(Builtin.RETURN, after).build();

        Func initializer = module.addFunction("first");
        initializer.op().set(Tfl.INITIALIZER, true);
        Builder first = new Builder(Tfl.CONST, initializer.body(), Location.UNKNOWN);
        first.op(TflControl.ASSIGN_VARIABLE, handle(first), Tensor.ofFloats(Shape.of(2), 10, 20))
                .build();
        first.op(Builtin.RETURN).build();
        return TfliteWriter.of(module).toByteArray();
    }

    private static Value handle(Builder b) {
        return b.op(TflControl.VAR_HANDLE)
                .set(TflControl.SHARED_NAME, "total")
                .type(new TensorType(HandleType.RESOURCE, Shape.SCALAR))
                .value();
    }

    @Test
    void aVariableLastsAsLongAsItsSession() {
        byte[] file = accumulator();
        Program program = Program.compile(TfliteReader.read(MemorySegment.ofArray(file)));
        for (int sessions = 0; sessions < 2; sessions++) {
            Session session = program.newSession(1);
            try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
                for (int turns : new int[] {3, 0, 1, 4}) {
                    List<Tensor> inputs = List.of(Tensors.random(turns, F32, 2), Tensor.scalar(I32, turns));
                    assertClose(interpreter.run(inputs), session.run("f", inputs));
                }
            }
        }
    }
}
