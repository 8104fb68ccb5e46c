package dev.tenon.keras.layer;

import dev.tenon.ir.Value;
import java.util.function.Function;

/**
 * One kind of layer, by the name of its Python class.
 *
 * @param casts whether float inputs are first cast to the type that the layer computes in
 */
public record Layer(String kind, boolean casts, Function<Call, Nest> body) {
    /** A layer that works out its results' masks itself. */
    public static Layer of(String kind, Function<Call, Nest> body) {
        return new Layer(kind, true, body);
    }

    /** A layer whose one result has the mask of its first input. */
    public static Layer keepingMask(String kind, Function<Call, Value> body) {
        return of(kind, call -> new Nest.Masked(body.apply(call), call.mask()));
    }

    public static Layer droppingMask(String kind, Function<Call, Value> body) {
        return of(kind, call -> new Nest.Masked(body.apply(call)));
    }

    public Layer withoutCasts() {
        return new Layer(kind, false, body);
    }
}
