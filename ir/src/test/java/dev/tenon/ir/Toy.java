package dev.tenon.ir;

import static dev.tenon.ir.Trait.COMMUTATIVE;
import static dev.tenon.ir.Trait.PURE;

import dev.tenon.ir.pass.Interpreter;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.text.MlirParser;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.DoubleBinaryOperator;

/** A small dialect, with which the core is tested apart from any real one. */
public final class Toy {
    public static final TensorType T = TensorType.of(DType.F32, 2);
    public static final Dialect DIALECT = new Dialect("toy");

    public static final OpDef CONST = op("const", Builtin.CONSTANT_VALUE, PURE, Trait.CONSTANT);
    public static final OpDef ADD = op("add", new Arithmetic(Double::sum), PURE, COMMUTATIVE);
    public static final OpDef MUL = op("mul", new Arithmetic((a, b) -> a * b), PURE, COMMUTATIVE);
    public static final OpDef SUB = op("sub", new Arithmetic((a, b) -> a - b), PURE);
    public static final OpDef NEG = op("neg", new Arithmetic((a, _) -> -a), PURE);
    public static final OpDef NOISE = op("noise", new Arithmetic((a, _) -> a), Trait.READS_STATE);
    public static final OpDef PRINT = op("print", Semantics.UNKNOWN);
    public static final OpDef SCOPE = op("scope", Semantics.UNKNOWN, Trait.EFFECTS_OF_REGIONS);
    public static final OpDef GRAPH = op("graph", Semantics.UNKNOWN, Trait.GRAPH_REGIONS, Trait.NO_TERMINATOR);
    public static final OpDef YIELD = op("yield", Semantics.UNKNOWN, Trait.TERMINATOR);
    public static final OpDef BRANCH = op("branch", Semantics.UNKNOWN, Trait.TERMINATOR);

    /** Element-wise on the first and the last operand, each repeated to the size of the result. */
    private record Arithmetic(DoubleBinaryOperator operator) implements Semantics {
        @Override
        public void infer(Inference op) {
            op.result(op.shape(0).broadcast(op.shape(op.operandCount() - 1)));
        }

        @Override
        public boolean canEvaluate(Inference op) {
            return true;
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            double[] a = op.tensor(0).doubles();
            double[] b = op.tensor(op.operandCount() - 1).doubles();
            Shape shape = op.resultType(0).shape();
            double[] result = new double[Tensor.lengthOf(shape)];
            Arrays.setAll(result, i -> operator.applyAsDouble(a[i % a.length], b[i % b.length]));
            return List.of(Tensor.ofDoubles(op.dtype(0), shape, result));
        }
    }

    private Toy() {}

    private static OpDef op(String name, Semantics semantics, Trait... traits) {
        return DIALECT.add(new OpDef("toy." + name, "An op for tests.", semantics, traits));
    }

    /** Reads MLIR text in which {@code !t} stands for {@link #T}. */
    public static IrModule parse(String text) {
        return MlirParser.parse("!t = " + T + " " + text, "test.mlir", List.of(DIALECT));
    }

    /** A module whose one function takes a {@link #T}, and returns what {@code body} builds from it. */
    public static IrModule function(BiFunction<Builder, Value, List<Value>> body) {
        IrModule module = IrModule.create();
        Block block = module.addFunction("main").body();
        Builder builder = new Builder(CONST, block, Location.named("node"));
        builder.op(Builtin.RETURN, body.apply(builder, block.addArgument(T))).build();
        return module;
    }

    /** The short names of the ops in the first function, at every depth. */
    public static List<String> ops(IrModule module) {
        return module.functions().getFirst().op().walk().stream()
                .map(op -> op.def().shortName())
                .toList();
    }

    /** Runs a pass, and verifies what it leaves. */
    public static IrModule run(Pass pass, IrModule module) {
        Pipeline.of(pass).run(module, PassContext.checked());
        return module;
    }

    /** What the first function gives first for this input. */
    public static float[] call(IrModule module, float... input) {
        Tensor argument = Tensor.ofFloats(Shape.of(input.length), input);
        return Interpreter.run(module.functions().getFirst(), List.of(argument))
                .getFirst()
                .floats();
    }
}
