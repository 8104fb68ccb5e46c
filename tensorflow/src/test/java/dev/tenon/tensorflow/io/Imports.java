package dev.tenon.tensorflow.io;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.Verifier;
import dev.tenon.tensorflow.executor.ExecutorToFunctional;
import dev.tenon.tensorflow.ops.TfState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the tests of this package share. */
final class Imports {
    static final Path CLASSIFIER = Path.of("../examples/classifier");

    private Imports() {}

    static ImportOptions fetching(String... outputs) {
        return new ImportOptions(List.of(), Set.of(), List.of(), List.of(outputs));
    }

    static ImportOptions feeding(InputTensor... inputs) {
        return new ImportOptions(List.of(), Set.of(), List.of(inputs), List.of());
    }

    static IrModule load(TfModel model, ImportOptions options) {
        IrModule module = model.importModule(options, PassContext.checked());
        new ExecutorToFunctional().run(module, PassContext.checked());
        Verifier.verify(module);
        return module;
    }

    static IrModule load(Path path) {
        return load(TfModel.open(path), ImportOptions.DEFAULTS);
    }

    static List<Operation> ops(IrModule module, String name) {
        return module.walk().stream().filter(op -> op.name().equals(name)).toList();
    }

    static Map<String, Tensor> variables(IrModule module) {
        return ops(module, TfState.GLOBAL_TENSOR.name()).stream()
                .collect(Collectors.toMap(op -> op.get(Builtin.SYM_NAME), op -> op.get(OpDef.VALUE)));
    }

    static Path copy(Path folder, Path target) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.toList()) Files.copy(file, target.resolve(folder.relativize(file)));
        }
        return target;
    }

    static AbstractThrowableAssert<?, ?> assertRefused(String code, ThrowingCallable action) {
        return assertThatThrownBy(action).isInstanceOf(Diagnostic.class).hasMessageStartingWith("error[" + code + "]");
    }
}
