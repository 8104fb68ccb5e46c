package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.keras.config.Json;
import java.util.List;

/** Numbers and arrays that a layer has in its configuration, not among its weights. */
final class Literals {
    private Literals() {}

    static Tensor tensor(Json json, DType dtype) {
        Json content = unwrap(json);
        List<Json> level = List.of(content);
        Shape shape = Shape.SCALAR;
        while (!level.isEmpty() && level.getFirst().isList()) {
            int length = level.getFirst().items().size();
            if (level.stream().anyMatch(row -> row.items().size() != length)) throw content.expected("an array");
            shape = shape.concat(Shape.of(length));
            level = level.stream()
                    .flatMap(row -> row.items().stream())
                    .map(Literals::unwrap)
                    .toList();
        }
        return dtype.isFloat()
                ? Tensor.ofDoubles(
                        dtype, shape, level.stream().mapToDouble(Json::number).toArray())
                : Tensor.ofLongs(
                        dtype, shape, level.stream().mapToLong(Json::integer).toArray());
    }

    static double number(Json json, double fallback) {
        Json content = unwrap(json);
        return content.isBoolean() ? (content.bool(false) ? 1 : 0) : content.number(fallback);
    }

    /** Each generation of Keras has its own wrapper for what was a NumPy array or a tensor. */
    private static Json unwrap(Json json) {
        if (json.isOfClass("__numpy__") || json.isOfClass("__tensor__"))
            return json.get("config").get("value");
        return json.has("type") && json.has("value") ? json.get("value") : json;
    }
}
