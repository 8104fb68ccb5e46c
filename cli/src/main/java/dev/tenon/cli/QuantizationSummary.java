package dev.tenon.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tenon.QuantizationReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What {@code convert} says of a quantization: the gist for people, and all of it as JSON. */
record QuantizationSummary(QuantizationReport quantization) {
    private static final int NAMES_SHOWN = 3;
    private static final int LAYERS_SHOWN = 5;

    private record Cause(String kind, String reason) {}

    void describe(Report report) {
        report.line("Quantized to " + Options.spell(quantization.precision()) + ": "
                + Math.round(100.0 * quantization.size() / quantization.floatSize()) + "% of the float model's "
                + Units.bytes(quantization.floatSize()));
        quantization.patterns().forEach((pattern, mode) -> report.line("  " + Options.spell(mode) + " for " + pattern));
        floatOperators(report);
        if (!quantization.outputs().isEmpty()) outputs(report);
        if (!quantization.layers().isEmpty()) report.line("Layers that add the most noise");
        quantization.layers().stream()
                .limit(LAYERS_SHOWN)
                .forEach(layer -> report.line(decibels(layer.snr()) + (layer.kind() + " " + layer.name()).strip()));
    }

    private void floatOperators(Report report) {
        Map<Cause, List<String>> groups = new LinkedHashMap<>();
        for (QuantizationReport.FloatOperator op : quantization.floatOperators())
            groups.computeIfAbsent(new Cause(op.kind(), op.reason()), _ -> new ArrayList<>())
                    .add(op.name());
        if (!groups.isEmpty()) report.line("Stayed float");
        groups.forEach((cause, names) -> {
            report.line("  " + names.size() + " " + cause.kind + ": " + cause.reason);
            List<String> shown = names.stream()
                    .filter(name -> !name.isEmpty())
                    .distinct()
                    .limit(NAMES_SHOWN)
                    .toList();
            int more = names.size() - shown.size();
            if (!shown.isEmpty())
                report.line("    " + String.join(", ", shown) + (more == 0 ? "" : " and " + more + " more"));
        });
    }

    private void outputs(Report report) {
        int samples = quantization.sampleCount();
        report.line("Signal-to-noise ratio against float, on " + samples + " calibration sample"
                + (samples == 1 ? "" : "s"));
        boolean several = quantization.outputs().stream()
                        .map(QuantizationReport.Output::signature)
                        .distinct()
                        .count()
                > 1;
        for (QuantizationReport.Output output : quantization.outputs())
            report.line(decibels(output.snr()) + output.name() + (several ? " of " + output.signature() : ""));
    }

    private static String decibels(double snr) {
        return String.format(Locale.ROOT, "%7.1f dB  ", snr);
    }

    void writeTo(JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("mode", Options.spell(quantization.precision()));
        json.writeObjectFieldStart("patterns");
        for (var pattern : quantization.patterns().entrySet())
            json.writeStringField(pattern.getKey(), Options.spell(pattern.getValue()));
        json.writeEndObject();
        json.writeNumberField("float_bytes", quantization.floatSize());
        Json.objects(json, "float_ops", quantization.floatOperators(), op -> {
            json.writeStringField("name", op.name());
            json.writeStringField("kind", op.kind());
            json.writeStringField("reason", op.reason());
        });
        json.writeNumberField("samples", quantization.sampleCount());
        Json.objects(json, "outputs", quantization.outputs(), output -> {
            json.writeStringField("signature", output.signature());
            json.writeStringField("name", output.name());
            json.writeNumberField("snr", output.snr());
        });
        Json.objects(json, "layers", quantization.layers(), layer -> {
            json.writeStringField("name", layer.name());
            json.writeStringField("kind", layer.kind());
            json.writeNumberField("snr", layer.snr());
        });
        json.writeEndObject();
    }
}
