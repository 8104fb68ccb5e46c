package dev.tenon.runtime.gemm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Func;
import dev.tenon.ir.Inference;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A small function of random tensors, whose compiled form is held against each op's own evaluation. */
final class Trial {
    /** What the runtime knows of a tensor when it compiles. */
    enum Known {
        VALUES,
        SHAPE,
        RANK
    }

    private final Random random = new Random(1);
    private final IrModule module = IrModule.create();
    private final Func function = module.addFunction("main");
    private final Builder builder =
            new Builder(Tfl.CONST, function.body(), module.op().location());
    private final Map<Value, Tensor> values = new HashMap<>();

    Value tensor(Known known, long... dims) {
        Shape shape = Shape.of(dims);
        float[] floats = new float[Tensor.lengthOf(shape)];
        for (int i = 0; i < floats.length; i++) floats[i] = random.nextFloat(-1, 1);
        Tensor tensor = Tensor.ofFloats(shape, floats);
        if (known == Known.VALUES) return constant(tensor);
        Value argument = function.body()
                .addArgument(new TensorType(DType.F32, known == Known.SHAPE ? shape : Shape.ofRank(dims.length)));
        values.put(argument, tensor);
        return argument;
    }

    Value constant(Tensor tensor) {
        Value value = builder.constant(tensor);
        values.put(value, tensor);
        return value;
    }

    Draft op(OpDef def, Value... operands) {
        return builder.op(def, operands);
    }

    /** Returns how often each rule fired. */
    Map<String, Integer> assertComputes(Value... results) {
        builder.op(Builtin.RETURN, results).build();
        for (Operation op : function.body().ops()) {
            if (op.has(Trait.CONSTANT) || op.is(Builtin.RETURN)) continue;
            List<Tensor> operands = op.operands().stream().map(values::get).toList();
            values.put(
                    op.result(),
                    Folding.evaluate(Inference.of(op.def(), op.attributes(), operands, List.of()))
                            .getFirst());
        }
        PassContext context = PassContext.checked();
        Program program = Program.compile(module, context);
        List<Tensor> inputs = function.arguments().stream().map(values::get).toList();
        for (int threads = 1; threads <= 2; threads++) {
            Session session = program.newSession(threads);
            // The second run finds the first one's values in its results and scratch.
            for (int run = 0; run < 2; run++) {
                List<Tensor> actual = session.run("main", inputs);
                for (int i = 0; i < results.length; i++) assertClose(actual.get(i), values.get(results[i]));
            }
        }
        return context.firings();
    }

    private static void assertClose(Tensor actual, Tensor expected) {
        assertThat(actual.shape()).isEqualTo(expected.shape());
        float[] got = actual.floats(), wanted = expected.floats();
        float largest = 1;
        for (float value : wanted) largest = Math.max(largest, Math.abs(value));
        assertArrayEquals(wanted, got, 2e-5f * largest);
    }
}
