package dev.tenon.lowering.quant;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.rewrite.Legalize;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.ir.rewrite.RulePass;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.pass.HloPasses;
import dev.tenon.stablehlo.pass.RestoreBroadcasts;
import dev.tenon.stablehlo.quant.ComposeQuantizedTypes;
import dev.tenon.stablehlo.quant.HalfWeights;
import dev.tenon.stablehlo.quant.Int8Weights;
import dev.tenon.stablehlo.quant.QuantToMath;
import dev.tenon.tensorflow.executor.ExecutorToFunctional;
import dev.tenon.tensorflow.ops.TfQuantized;
import dev.tenon.tensorflow.pipeline.TfPasses;
import java.util.List;
import java.util.Set;

/** The passes over quantized {@code tf} and StableHLO, and the steps that they are in the pipelines. */
public final class QuantPasses {
    /** Smaller weights save little, and their rounding tends to show. */
    private static final int LEAST_WEIGHTS = 1024;

    /** How the float weights of a StableHLO file are stored. */
    public enum Weights {
        FLOAT,
        FLOAT16,
        INT8
    }

    private QuantPasses() {}

    public static Pass uniformOps() {
        return new Legalize(
                new Rewrite("quant-convert-tf-quant-ops-to-mhlo", Hlo.CONSTANT, UniformOps.RULES),
                new UniformOps.NoneLeft());
    }

    /** Gives StableHLO ops for the {@code tf.Uniform*} ones, once variables are frozen and calls inlined. */
    public static Pass fromTf() {
        return new RulePass() {
            @Override
            public String name() {
                return "tf-uniform-ops-to-stablehlo";
            }

            @Override
            public List<Rule> rules() {
                return UniformOps.RULES;
            }

            @Override
            public void run(IrModule module, PassContext context) {
                if (!hasUniformOps(module)) return;
                new ConvertTfQuantTypes().run(module, context);
                uniformOps().run(module, context);
            }
        };
    }

    private static boolean hasUniformOps(IrModule module) {
        return module.walk().stream().anyMatch(op -> TfQuantized.UNIFORM.contains(op.def()));
    }

    /** An imported module itself, or a copy in which the reference loops can run what were {@code tf.Uniform*} ops. */
    public static IrModule withoutUniformOps(IrModule imported) {
        if (!hasUniformOps(imported)) return imported;
        IrModule copy = imported.copy();
        Pipeline.of(new ExecutorToFunctional(), TfPasses.simplify(), fromTf(), QuantToMath.asSpecified())
                .run(copy, new PassContext(Set.of(), false));
        return copy;
    }

    /** For StableHLO that still has its calls. */
    public static Pass beforeInlining() {
        return new ComposeQuantizedTypes(false);
    }

    /** Before StableHLO is raised. */
    public static Pass toFloat() {
        return new QuantizedToFloat();
    }

    /** After what {@link #toFloat} left is lowered and fused. */
    public static Pass toIntegers() {
        return new IntegerBuiltins();
    }

    /** The last step before StableHLO is written: folding would widen the weights again. */
    public static Pipeline forXla(Weights weights) {
        return switch (weights) {
            case FLOAT -> Pipeline.of(new QuantToMath());
            case FLOAT16 -> Pipeline.of(new HalfWeights(HalfWeights.Choice.SAFE), new QuantToMath());
            // Weights are known by the ops that read them, so calls are inlined and layouts folded first.
            case INT8 ->
                Pipeline.of(
                        HloPasses.standard(),
                        new Int8Weights(LEAST_WEIGHTS),
                        new RestoreBroadcasts(),
                        new QuantToMath());
        };
    }
}
