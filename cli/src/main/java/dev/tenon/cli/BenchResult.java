package dev.tenon.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tenon.NdArray;
import dev.tenon.OpTime;
import dev.tenon.Tenon;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What {@code tenon bench} prints. The profile is empty unless one was asked for. */
record BenchResult(String signature, Map<String, NdArray> inputs, int threads, Timing timing, List<OpTime> profile) {
    /** Raised when a field changes its meaning or goes; not when one is added. */
    private static final int VERSION = 1;

    private static final int COSTLIEST = 20;

    private record Kind(String name, int ops, long nanos) {
        Kind plus(Kind other) {
            return new Kind(name, ops + other.ops, nanos + other.nanos);
        }
    }

    Report report() {
        Report report = new Report();
        report.line(String.format(
                Locale.ROOT,
                "Median %.3f ms (least %.3f, 90th percentile %.3f) over %d runs",
                millis(timing.median()),
                millis(timing.least()),
                millis(timing.p90()),
                timing.runs()));
        report.line(String.format(
                Locale.ROOT,
                "%d %s, %s; first run %s, warm-up %s",
                threads,
                threads == 1 ? "thread" : "threads",
                Tenon.usesVectorApi() ? "Vector API" : "plain loops",
                Units.time(Duration.ofNanos(timing.first())),
                Units.time(Duration.ofNanos(timing.warmUp()))));
        inputs.forEach((name, array) -> report.line("  input   " + name + ": " + array));
        if (profile.isEmpty()) return report;

        long total = Math.max(1, kinds().stream().mapToLong(Kind::nanos).sum());
        report.line("By kind");
        for (Kind kind : kinds()) report.line(share(kind.nanos(), total) + kind.ops() + " " + kind.name());
        report.line("Costliest ops");
        profile.stream()
                .sorted(Comparator.comparing(OpTime::time).reversed())
                .limit(COSTLIEST)
                .forEach(op -> report.line(share(op.time().toNanos(), total) + op.kind() + "  " + op.shapes()));
        return report;
    }

    String json() {
        return Json.of(json -> {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeStringField("signature", signature);
            writeInputs(json);
            json.writeNumberField("threads", threads);
            json.writeBooleanField("vector_api", Tenon.usesVectorApi());
            json.writeNumberField("median_ms", millis(timing.median()));
            json.writeNumberField("min_ms", millis(timing.least()));
            json.writeNumberField("p90_ms", millis(timing.p90()));
            json.writeNumberField("runs", timing.runs());
            json.writeNumberField("first_run_ms", millis(timing.first()));
            json.writeNumberField("warmup_ms", millis(timing.warmUp()));
            json.writeBooleanField("settled", timing.settled());
            if (!profile.isEmpty()) writeProfile(json);
            json.writeEndObject();
        });
    }

    private void writeInputs(JsonGenerator json) throws IOException {
        json.writeObjectFieldStart("inputs");
        for (Map.Entry<String, NdArray> input : inputs.entrySet()) {
            json.writeArrayFieldStart(input.getKey());
            for (long size : input.getValue().shape()) json.writeNumber(size);
            json.writeEndArray();
        }
        json.writeEndObject();
    }

    private void writeProfile(JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("kinds");
        for (Kind kind : kinds()) {
            json.writeStartObject();
            json.writeStringField("kind", kind.name());
            json.writeNumberField("count", kind.ops());
            json.writeNumberField("ms", millis(kind.nanos()));
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeArrayFieldStart("ops");
        for (OpTime op : profile) {
            json.writeStartObject();
            json.writeStringField("kind", op.kind());
            json.writeStringField("name", op.name());
            json.writeStringField("shapes", op.shapes());
            json.writeNumberField("ms", millis(op.time().toNanos()));
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    /** Costliest first. */
    private List<Kind> kinds() {
        Map<String, Kind> kinds = new TreeMap<>();
        for (OpTime op : profile)
            kinds.merge(op.kind(), new Kind(op.kind(), 1, op.time().toNanos()), Kind::plus);
        return kinds.values().stream()
                .sorted(Comparator.comparingLong(Kind::nanos).reversed())
                .toList();
    }

    private static String share(long nanos, long total) {
        return String.format(
                Locale.ROOT, "%10.3f ms %5.1f%%  ", millis(nanos), 100.0 * (double) nanos / (double) total);
    }

    private static double millis(long nanos) {
        return (double) nanos / 1e6;
    }
}
