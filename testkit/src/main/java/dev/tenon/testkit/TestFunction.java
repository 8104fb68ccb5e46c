package dev.tenon.testkit;

import java.util.List;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.OpDef.ArgDef;

/** A function in the library of a {@link TestGraph}: the value of an attribute such as {@code f} or {@code body}. */
public record TestFunction(FunctionDef definition) {
    public String name() {
        return definition.getSignature().getName();
    }

    List<DataType> resultTypes() {
        return definition.getSignature().getOutputArgList().stream()
                .map(ArgDef::getType)
                .toList();
    }
}
