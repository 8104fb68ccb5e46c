package dev.tenon.lowering;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.MergeCommonOps;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Pipeline;
import dev.tenon.ir.rewrite.Rewrite;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.fuse.Fusions;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.target.Device;
import dev.tenon.lowering.control.ControlRules;

/** Makes the module of an existing .tflite file shorter. Only ops on dense, plain numbers are touched. */
public final class TfliteToTflite {
    private TfliteToTflite() {}

    /** Gives the module to write. Where the file can only be copied, that is the module as it was read. */
    public static IrModule run(TfliteReader reader, Device device, PassContext context) {
        if (reader.obstacle() == null) {
            IrModule module = reader.module().copy();
            try {
                pipeline(device, reader.module()).run(module, context);
                return module;
            } catch (Diagnostic e) {
                // The interpreter may never reach such an op, as in a branch that is not taken.
                if (!e.code().equals("invalid-model")) throw e;
                reader.cannotRewrite("one of its operators would fail if it ran");
            }
        }
        context.warn("the file is copied unchanged, because " + reader.obstacle());
        return reader.module();
    }

    private static Pipeline pipeline(Device device, IrModule original) {
        return Pipeline.of(
                new LiftFlexOps(),
                new Sealed(Pipeline.of(
                        new MergeCommonOps(),
                        new Rewrite("tfl-fuse", Tfl.CONST, Fusions.IN_PLACE),
                        new MergeCommonOps(),
                        new Rewrite("tfl-move-layouts", Tfl.CONST, Fusions.MOVING),
                        new MergeCommonOps(),
                        device.steer())),
                ControlRules.FINISH,
                new DistinctOutputs(original));
    }
}
