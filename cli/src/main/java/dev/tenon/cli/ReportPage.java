package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tenon.ConvertedModel;
import dev.tenon.QuantizationReport;
import dev.tenon.SignatureInfo;
import dev.tenon.Target;
import dev.tenon.TensorInfo;
import dev.tenon.Verification;
import dev.tenon.report.Structure;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The page of {@code --report}. All that comes from a model is in one block of JSON, which a script shows as text. */
final class ReportPage {
    private static final List<String> SCRIPTS = List.of("elements.js", "graph.js", "controls.js", "panels.js");

    private final Map<String, Object> data = new TreeMap<>();
    private final List<Object> signatures = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    ReportPage(String title, String about) {
        data.putAll(Map.of("version", 1, "title", title, "about", about, "signatures", signatures, "notes", notes));
        data.put("box", List.of(GraphLayout.NODE_WIDTH, GraphLayout.NODE_HEIGHT));
    }

    void note(String text) {
        notes.add(text);
    }

    void contents(List<SignatureInfo> all, Map<String, Integer> operatorCounts, Structure structure) {
        for (SignatureInfo each : all) signature(each.key(), each.inputs(), each.outputs());
        data.put("counts", pairs(operatorCounts));
        data.put("firings", pairs(structure.firings()));
        data.put("graphs", each(structure.graphs(), ReportPage::graph));
    }

    /** The ops of the model that is drawn. Not all are nodes, and it may not be the model that was given. */
    void opCount(Map<String, Integer> operatorCounts) {
        data.put("opCount", operatorCounts.values().stream().reduce(0, Integer::sum));
    }

    void likely(List<TensorInfo> inputs, List<TensorInfo> outputs) {
        signature("No signature; the likely inputs and outputs", inputs, outputs);
    }

    /** Only in a .tflite file do the constants take their own size, so that the rest can be told. */
    void file(long size, boolean isTflite) {
        data.put("file", Map.of("size", size, "isTflite", isTflite));
    }

    void conversion(ConvertedModel converted, Target target) {
        notes.addAll(converted.warnings());
        if (target != Target.CPU) data.put("target", target.name().toLowerCase(Locale.ROOT));
        converted.quantization().ifPresent(done -> data.put("quantization", quantization(done)));
    }

    void verification(Verification verification) {
        data.put(
                "verification",
                Map.of(
                        "outputs",
                        each(
                                verification.outputs(),
                                output -> Map.of(
                                        "signature", output.signature(),
                                        "name", output.name(),
                                        "error", output.error(),
                                        "tolerance", output.tolerance(),
                                        "passed", output.passed(),
                                        "text", output.toString())),
                        "departures",
                        each(
                                verification.firstDeparture().stream().toList(),
                                first -> Map.of("tensor", first.tensor(), "text", first.toString()))));
    }

    String html() {
        String style = resource("report.css");
        String script =
                String.join("\n", SCRIPTS.stream().map(ReportPage::resource).toList());
        // In JSON a "<" can only be inside a string, and without one nothing can end the element.
        String json = json().replace("<", "\\u003c");
        return resource("report.html").formatted(hash(style), hash(script), style, json, script);
    }

    private void signature(String key, List<TensorInfo> inputs, List<TensorInfo> outputs) {
        signatures.add(Map.of(
                "key", key, "inputs", each(inputs, ReportPage::tensor), "outputs", each(outputs, ReportPage::tensor)));
    }

    private static Object tensor(TensorInfo tensor) {
        String shape = tensor.shape()
                .map(dims -> dims.isEmpty()
                        ? "scalar"
                        : dims.stream()
                                .map(dim -> dim < 0 ? "?" : dim.toString())
                                .collect(Collectors.joining("x")))
                .orElse("of unknown rank");
        String grid = tensor.scale().isEmpty()
                ? ""
                : ", scale " + (float) tensor.scale().getAsDouble() + ", zero point " + tensor.zeroPoint();
        return List.of(tensor.name(), tensor.elementType() + " " + shape + grid);
    }

    private static Object quantization(QuantizationReport done) {
        return Map.of(
                "precision", done.precision().name().toLowerCase(Locale.ROOT),
                "floatSize", done.floatSize(),
                "samples", done.sampleCount(),
                "outputs", each(done.outputs(), output -> List.of(output.signature(), output.name(), output.snr())),
                "layers", each(done.layers(), layer -> List.of(layer.kind(), layer.name(), layer.snr())),
                "floats", each(done.floatOperators(), op -> List.of(op.kind(), op.name(), op.reason())));
    }

    private static Object graph(Structure.Graph graph) {
        GraphLayout layout = GraphLayout.of(graph.nodes());
        return Map.of(
                "name", graph.name(),
                "nodes", each(graph.nodes(), ReportPage::node),
                "corners", points(layout.corners()),
                "edges", each(layout.edges(), edge -> List.of(edge.from(), edge.to(), points(edge.points()))));
    }

    private static Object node(Structure.Node node) {
        return Map.ofEntries(
                Map.entry("op", node.role() == Structure.Role.OP),
                Map.entry("kind", node.kind()),
                Map.entry("name", node.name()),
                Map.entry("operands", each(node.operands(), it -> List.of(it.type(), it.from(), it.otherwise()))),
                Map.entry("results", node.results()),
                Map.entry("attributes", pairs(node.attributes())),
                Map.entry("bytes", node.bytes()),
                Map.entry("work", node.multiplyAdds()),
                Map.entry("activation", node.activation()),
                Map.entry("misfit", node.misfit()),
                Map.entry("parts", each(node.parts(), part -> List.of(part.kind(), part.name()))),
                Map.entry("regions", node.regions()));
    }

    private static List<Object> points(List<GraphLayout.Point> points) {
        return each(points, point -> List.of(point.x(), point.y()));
    }

    /** A model's names are never keys, since one such as {@code __proto__} means something to a script. */
    private static List<Object> pairs(Map<String, ?> map) {
        return each(map.entrySet(), entry -> List.of(entry.getKey(), entry.getValue()));
    }

    private static <T> List<Object> each(Collection<T> items, Function<T, Object> form) {
        return items.stream().map(form).toList();
    }

    private String json() {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            write(json.setHighestNonEscapedChar(127), data);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(JsonGenerator json, Object value) throws IOException {
        if (value instanceof Map<?, ?> fields) {
            json.writeStartObject();
            // Map.of has another order in each JVM.
            for (Map.Entry<Object, Object> field : new TreeMap<Object, Object>(fields).entrySet()) {
                json.writeFieldName(field.getKey().toString());
                write(json, field.getValue());
            }
            json.writeEndObject();
        } else if (value instanceof List<?> items) {
            json.writeStartArray();
            for (Object item : items) write(json, item);
            json.writeEndArray();
        } else {
            json.writeObject(value);
        }
    }

    /** A browser hashes the text after it has made all line ends alike. */
    private static String resource(String name) {
        try (InputStream stream = requireNonNull(ReportPage.class.getResourceAsStream(name))) {
            return new String(stream.readAllBytes(), UTF_8).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hash(String text) {
        try {
            return Base64.getEncoder()
                    .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new LinkageError("every JDK has SHA-256", e);
        }
    }
}
