package dev.tenon.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tenon.ConvertedModel;
import dev.tenon.ModelInfo;
import dev.tenon.SignatureInfo;
import dev.tenon.TensorInfo;
import dev.tenon.Verification;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code inspect}, {@code convert} and {@code verify} print with {@code --json}. */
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

    static String of(ConvertedModel model, Path file) {
        return Json.of(json -> new ModelJson(json).conversion(model, file));
    }

    static String of(Verification verification) {
        return Json.of(json -> {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeBooleanField("passed", verification.passed());
            new ModelJson(json).verified(verification);
            json.writeEndObject();
        });
    }

    private void conversion(ConvertedModel model, Path file) throws IOException {
        json.writeStartObject();
        json.writeNumberField("version", VERSION);
        json.writeStringField("file", file.toString());
        json.writeNumberField("bytes", model.size());
        signatures(model.signatures());
        operators(model.operatorCounts());
        json.writeFieldName("warnings");
        strings(model.warnings());
        json.writeFieldName("misfits");
        strings(model.misfits());
        if (model.microSetup().isPresent())
            json.writeStringField("micro_setup", model.microSetup().get());
        if (model.quantization().isPresent()) {
            json.writeFieldName("quantization");
            new QuantizationSummary(model.quantization().get()).writeTo(json);
        }
        if (model.verification().isPresent()) verified(model.verification().get());
        json.writeEndObject();
    }

    private void verified(Verification verification) throws IOException {
        Json.objects(json, "verified", verification.outputs(), output -> {
            json.writeStringField("signature", output.signature());
            json.writeStringField("name", output.name());
            if (Double.isFinite(output.error())) json.writeNumberField("error", output.error());
            else json.writeNullField("error");
            json.writeNumberField("tolerance", output.tolerance());
        });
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
        signatures(model.signatures());
        tensors("likely_inputs", model.likelyInputs());
        tensors("likely_outputs", model.likelyOutputs());
        operators(model.operatorCounts());
        json.writeNumberField("weight_bytes", model.weightBytes());
        json.writeEndObject();
    }

    private void signatures(List<SignatureInfo> signatures) throws IOException {
        Json.objects(json, "signatures", signatures, signature -> {
            json.writeStringField("key", signature.key());
            tensors("inputs", signature.inputs());
            tensors("outputs", signature.outputs());
        });
    }

    private void operators(Map<String, Integer> counts) throws IOException {
        json.writeObjectFieldStart("ops");
        for (var kind : counts.entrySet()) json.writeNumberField(kind.getKey(), kind.getValue());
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
