package dev.tenon.tensorflow.pipeline;

import dev.tenon.ir.pass.Inliner;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.RemoveDeadSymbols;
import dev.tenon.tensorflow.graph.DecomposeOptionals;
import dev.tenon.tensorflow.ops.TfCalls;
import dev.tenon.tensorflow.pass.ControlFlowToRegions;
import dev.tenon.tensorflow.pass.DropNoOps;
import dev.tenon.tensorflow.pass.ExpandVariableOps;
import dev.tenon.tensorflow.pass.FreezeTables;
import dev.tenon.tensorflow.pass.HoistInvariants;
import dev.tenon.tensorflow.pass.InitializeVariables;
import dev.tenon.tensorflow.pass.ListsToTensors;
import dev.tenon.tensorflow.pass.RaiseDataflow;
import dev.tenon.tensorflow.pass.SettleControlFlow;
import dev.tenon.tensorflow.pass.StacksToVariables;

/** The pipelines over the {@code tf} dialect. */
public final class TfPasses {
    private TfPasses() {}

    /**
     * Leaves one function per signature, with no calls, with control flow as region ops, and with constants for the
     * variables that nothing writes. A public function without a signature gives the others their first values.
     */
    public static Pipeline standard() {
        return standard(Pipeline.of());
    }

    /** {@code extra} runs once the control flow is settled, while the variables still have their saved values. */
    public static Pipeline standard(Pass extra) {
        return Pipeline.of(simplify(), extra, new InitializeVariables());
    }

    /** The part of {@link #standard} that can be repeated. */
    public static Pipeline simplify() {
        Pass inline = new Inliner(TfCalls.PLAIN_OR_BATCHED);
        return Pipeline.of(
                new RemoveDeadSymbols(),
                new RaiseDataflow(),
                new ControlFlowToRegions(),
                inline,
                new RemoveDeadSymbols(),
                new DropNoOps(),
                new ExpandVariableOps(),
                new SettleControlFlow(),
                new DecomposeOptionals(),
                new FreezeTables(),
                new ListsToTensors(),
                new StacksToVariables(),
                new HoistInvariants());
    }

    /** Turns the control flow of TensorFlow 1 into region ops, and changes nothing else. */
    public static Pass raiseDataflow() {
        return new RaiseDataflow();
    }
}
