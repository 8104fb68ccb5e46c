package dev.tenon.tensorflow.replica;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.Inliner;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.pass.RemoveDeadSymbols;
import dev.tenon.ir.registry.Action;
import dev.tenon.ir.registry.PassDef;
import dev.tenon.ir.registry.PassSettings;
import dev.tenon.tensorflow.device.DevicePassList;
import dev.tenon.tensorflow.device.Groups;
import dev.tenon.tensorflow.executor.ExecutorToFunctional;
import dev.tenon.tensorflow.graph.FunctionalToRegions;
import dev.tenon.tensorflow.graph.InferShapes;
import dev.tenon.tensorflow.ops.Tf;
import dev.tenon.tensorflow.ops.TfCalls;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfDevice;
import java.util.List;
import java.util.Map;

/** The pipelines that take a graph with TPU computations apart. */
final class Bridge {
    private Bridge() {}

    static Pass clustering(PassSettings settings) {
        return Pipeline.of(
                clusters(settings),
                new MarkOutsideCompilation(),
                new ExtractHeadAndTail(),
                new ExtractOutsideCompilation(),
                devicePass("tf-device-cluster-outlining", settings),
                new IdentifyShardings());
    }

    /** A CPU runs any op, so nothing has to be marked for the host or extracted. */
    static Pass toCpus(PassSettings settings, int cpus) {
        return Pipeline.of(
                clusters(settings),
                devicePass("tf-device-cluster-outlining", settings),
                new IdentifyShardings(),
                new RewriteForCpus(cpus),
                new HoistReplicaInvariants(false),
                new FlattenReplicas(),
                devicePass("tf-launch-to-device-attribute", settings));
    }

    private static Pass clusters(PassSettings settings) {
        return Pipeline.of(
                new ExecutorToFunctional(),
                new FormTpuClusters(),
                new FunctionalToRegions(false),
                new Action("tf-keep-marks-of-calls", Bridge::keepMarksOfCalls),
                new Inliner(TfCalls.PLAIN),
                new RemoveDeadSymbols(),
                pruneIdentities(),
                new InferShapes(),
                devicePass("tf-resource-op-lifting", settings),
                devicePass("tf-device-constant-sinking", settings));
    }

    private static Pass devicePass(String name, PassSettings settings) {
        PassDef def = DevicePassList.ALL.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        return def.factory().apply(new PassSettings(Map.of(), settings.listener()));
    }

    /** A launch holds the mark for the ops that are about to take the call's place. */
    private static void keepMarksOfCalls(IrModule module, PassContext context) {
        for (Operation op : module.walk()) {
            if (!op.has(Tpu.OUTSIDE) || !TfCalls.PLAIN.containsKey(op.def())) continue;
            Groups.launch(HostOps.deviceFor(op, module), List.of(op)).set(Tpu.OUTSIDE, op.get(Tpu.OUTSIDE));
        }
    }

    static Pass pruneIdentities() {
        return new Action("tf-tpu-identity-pruning", (module, _) -> {
            for (Operation op : module.walk()) {
                if ((op.is(Tf.IDENTITY) || op.is(TfControl.IDENTITY_N))
                        && Groups.enclosing(TfDevice.CLUSTER, op) != null) op.replaceWith(op.operands());
            }
        });
    }
}
