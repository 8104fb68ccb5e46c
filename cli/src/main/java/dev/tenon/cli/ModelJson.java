package dev.tenon.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tenon.ModelInfo;
import dev.tenon.SignatureInfo;
import dev.tenon.TensorInfo;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code tenon inspect --json} prints. */
final class ModelJson {
    /** Raised when a field changes its meaning or goes; not when one is added. */
    private static final int VERSION = 1;

    private final JsonGenerator json;

    private ModelJson(JsonGenerator json) {
        this.json = json;
    }

    static String of(ModelInfo model) {
        return Json.of(json -> new ModelJson(json).model(model));
    }

    private void model(ModelInfo model) throws IOException {
        json.writeStartObject();
        json.writeNumberField("version", VERSION);
        json.writeStringField("format", model.format());
        json.writeFieldName("tags");
        strings(model.tags());
        json.writeArrayFieldStart("tag_sets");
        for (List<String> tags : model.tagSets()) strings(tags);
        json.writeEndArray();
        json.writeArrayFieldStart("signatures");
        for (SignatureInfo signature : model.signatures()) signature(signature);
        json.writeEndArray();
        tensors("likely_inputs", model.likelyInputs());
        tensors("likely_outputs", model.likelyOutputs());
        json.writeObjectFieldStart("ops");
        for (var kind : model.operatorCounts().entrySet()) json.writeNumberField(kind.getKey(), kind.getValue());
        json.writeEndObject();
        json.writeNumberField("weight_bytes", model.weightBytes());
        json.writeEndObject();
    }

    private void signature(SignatureInfo signature) throws IOException {
        json.writeStartObject();
        json.writeStringField("key", signature.key());
        tensors("inputs", signature.inputs());
        tensors("outputs", signature.outputs());
        json.writeEndObject();
    }

    private void tensors(String field, List<TensorInfo> tensors) throws IOException {
        json.writeArrayFieldStart(field);
        for (TensorInfo tensor : tensors) {
            json.writeStartObject();
            json.writeStringField("name", tensor.name());
            json.writeStringField("type", tensor.elementType());
            json.writeFieldName("shape");
            shape(tensor.shape().orElse(null));
            if (tensor.scale().isPresent()) {
                json.writeNumberField("scale", tensor.scale().getAsDouble());
                json.writeNumberField("zero_point", tensor.zeroPoint());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void shape(@Nullable List<Long> sizes) throws IOException {
        if (sizes == null) {
            json.writeNull();
            return;
        }
        json.writeStartArray();
        for (long size : sizes) json.writeNumber(size);
        json.writeEndArray();
    }

    private void strings(List<String> strings) throws IOException {
        json.writeArray(strings.toArray(new String[0]), 0, strings.size());
    }
}
