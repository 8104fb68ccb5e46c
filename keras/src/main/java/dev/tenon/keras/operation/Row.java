package dev.tenon.keras.operation;

import dev.tenon.ir.Value;
import dev.tenon.keras.layer.Layer;
import dev.tenon.keras.layer.Nest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * One computation under all its names, which spaces separate. A name with a capital is a class of {@code keras.ops};
 * any other is a TensorFlow function, as Keras 2 records it.
 */
record Row(String names, Function<Invocation, Nest> body) {
    static Row of(String names, Function<Invocation, Value> body) {
        return new Row(names, op -> new Nest.Masked(body.apply(op)));
    }

    static Row ofSeveral(String names, Function<Invocation, List<Value>> body) {
        return new Row(
                names,
                op -> new Nest.Items(
                        body.apply(op).stream().map(Nest.Masked::new).toList()));
    }

    List<Layer> layers() {
        List<Layer> layers = new ArrayList<>();
        for (String name : names.split(" ", -1)) {
            boolean isKerasOp = Character.isUpperCase(name.charAt(0));
            String kind = (isKerasOp ? Operations.KERAS : Operations.TENSORFLOW) + name;
            layers.add(Layer.of(kind, call -> Invocation.run(call, isKerasOp, body))
                    .withoutCasts());
        }
        return layers;
    }
}
