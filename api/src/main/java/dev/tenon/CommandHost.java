package dev.tenon;

import dev.tenon.console.Host;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.convention.Lineage;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.target.Device;
import dev.tenon.report.Structure;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** {@link Host#get} finds this by its name. */
final class CommandHost implements Host<Model, ConvertOptions, ConvertedModel> {
    private final Lineage lineage = new Lineage();

    @Override
    public boolean isMlir(Path file) {
        return MlirFiles.isAt(file);
    }

    @Override
    public IrModule importedWhole(Model model, ConvertOptions selection, PassContext context) {
        return model.source().importedWhole(selection, context);
    }

    @Override
    public TenonException wrap(RuntimeException failure) {
        return TenonException.of(failure);
    }

    @Override
    public Structure asRead(Model model) {
        try {
            if (model.source() instanceof TfliteSource tflite) {
                TfliteReader file = TfliteReader.of(tflite.file());
                return asRead(file.module(), ConstantBytes.asStored(file));
            }
            IrModule module = model.source().imported(ConvertOptions.defaults(), new PassContext(Set.of(), false));
            return asRead(module, ConstantBytes.asWritten(null));
        } catch (RuntimeException e) {
            throw TenonException.of(e);
        }
    }

    private Structure asRead(IrModule module, ConstantBytes bytes) {
        return new Structure(ModuleGraphs.of(module, Device.CPU, bytes, lineage), Map.of());
    }

    @Override
    public ConvertedModel watch(Supplier<ConvertedModel> conversion) {
        return lineage.watch(conversion);
    }

    @Override
    public Structure asConverted(ConvertedModel converted) {
        ConvertedModel.Trace trace = converted.trace().orElse(null);
        if (trace == null) return Structure.NONE;
        ConstantBytes bytes = ConstantBytes.asWritten(trace.lowered().origin());
        return new Structure(
                ModuleGraphs.of(trace.lowered().module(), trace.device(), bytes, lineage), trace.firings());
    }

    @Override
    public void deleteTemporaryFiles() {
        Temporary.closeAll();
    }

    @Override
    public void check(Path file, List<Path> sources) {
        OutputFile.at(file, sources.toArray(Path[]::new));
    }

    @Override
    public void write(Path file, List<Path> sources, Host.Content content) {
        OutputFile.at(file, sources.toArray(Path[]::new))
                .write(channel -> content.writeTo(Channels.newOutputStream(channel)));
    }
}
