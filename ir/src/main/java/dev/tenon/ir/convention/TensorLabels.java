package dev.tenon.ir.convention;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Func;
import dev.tenon.ir.Operation;
import java.util.List;

/** What a file is to call the tensors of an entry point, where that is not what its {@link Signature} does. */
public record TensorLabels(List<String> inputs, List<String> outputs) {
    private static final Attr<List<String>> INPUTS =
            Attr.string("tenon.input_tensors").list();
    private static final Attr<List<String>> OUTPUTS =
            Attr.string("tenon.output_tensors").list();

    public static TensorLabels of(Func function, Signature signature) {
        return new TensorLabels(
                stated(function.op(), INPUTS, signature.inputs()), stated(function.op(), OUTPUTS, signature.outputs()));
    }

    public void attachTo(Func function) {
        function.op().set(INPUTS, inputs);
        function.op().set(OUTPUTS, outputs);
    }

    private static List<String> stated(Operation function, Attr<List<String>> attr, List<String> otherwise) {
        return function.has(attr) && function.get(attr).size() == otherwise.size() ? function.get(attr) : otherwise;
    }
}
