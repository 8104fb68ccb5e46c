package dev.tenon;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.quantize.calibrate.Data;
import dev.tenon.quantize.calibrate.Sample;
import dev.tenon.quantize.calibrate.Statistics;
import dev.tenon.quantize.calibrate.StatisticsFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A {@link Calibration}, bound to the signatures of one model. Closing it closes the files that are still being read. */
final class CalibrationData implements Data, AutoCloseable {
    private final Calibration calibration;
    private final SequencedMap<String, List<TensorInfo>> signatures = new LinkedHashMap<>();
    private final List<Path> savedStatistics = new ArrayList<>();
    private final List<Item> items = new ArrayList<>();
    private final List<NumpyStreams> streams = new ArrayList<>();
    private final @Nullable OutputFile statisticsFile;

    /** What a pipe gave, since it gives it only once. */
    private final Map<Path, SequencedMap<String, NdArray>> piped = new HashMap<>();

    /** For each iterable, the iterator that it gave last. */
    private final IdentityHashMap<Item, Iterator<?>> iterators = new IdentityHashMap<>();

    /** Files that have samples together: mostly one, or a .npy for each input. There are none for an iterable. */
    private record Item(Calibration.Part part, List<Path> files) {}

    CalibrationData(Calibration calibration, IrModule module) {
        this.calibration = calibration;
        for (Func function : module.entryPoints()) {
            if (!function.op().get(Tfl.INITIALIZER))
                signatures.put(Signature.of(function).key(), Feeds.inputsOf(function));
        }
        statisticsFile = calibration.statisticsFile == null ? null : OutputFile.at(calibration.statisticsFile);
        Map<List<?>, Item> byFolder = new HashMap<>();
        for (Calibration.Part part : calibration.parts) {
            if (part.signature() != null && !signatures.containsKey(part.signature())) {
                String what =
                        "there is calibration data for " + Texts.quote(part.signature()) + ", which is not converted";
                throw new TenonException(
                        "unknown-signature", what, "", "choose from " + Texts.quoteSome(signatures.keySet()));
            }
            Path path = part.path();
            if (path == null) items.add(new Item(part, List.of()));
            else if (CalibrationFiles.isStatistics(path)) savedStatistics.add(path);
            else for (Path file : CalibrationFiles.at(path)) add(part, file, byFolder);
        }
        boolean normalizes = calibration.parts.stream()
                .anyMatch(part -> !part.normalization().equals(Normalization.NONE));
        if (normalizes
                && !items.isEmpty()
                && items.stream().flatMap(item -> item.files.stream()).noneMatch(CalibrationFiles::isImage)) {
            throw new TenonException(
                    "invalid-option",
                    "a mean and std are given, but no images",
                    "arrays go to the model as they are",
                    "normalize the arrays before saving them");
        }
    }

    /** The .npy files of one folder that are named after a signature's several inputs belong together. */
    private void add(Calibration.Part part, Path file, Map<List<?>, Item> byFolder) {
        String name = NumpyFiles.nameOf(String.valueOf(file.getFileName()));
        boolean isOneOfSeveral = signatures.values().stream()
                .anyMatch(inputs -> inputs.size() > 1 && namesOf(inputs).contains(name));
        Item item = new Item(part, new ArrayList<>());
        List<?> key = Arrays.asList(file.toAbsolutePath().getParent(), part.signature());
        Item earlier = isOneOfSeveral ? byFolder.putIfAbsent(key, item) : null;
        if (earlier == null) items.add(item);
        Objects.requireNonNullElse(earlier, item).files.add(file);
    }

    @Override
    public Iterable<Sample> samples() {
        return () -> new Reading().samples().iterator();
    }

    @Override
    public Statistics statistics(IrModule module) {
        Statistics statistics = new Statistics();
        statistics.choose(calibration.ranges);
        if (savedStatistics.isEmpty() && statisticsFile == null) return measure(module, statistics);
        StatisticsFile format = new StatisticsFile(module);
        for (Path file : savedStatistics) {
            try (InputStream in = Files.newInputStream(file)) {
                format.mergeInto(statistics, in, Texts.quote(file.toString()));
            } catch (IOException e) {
                throw NumpyFiles.failure(file, e, StatisticsFile.REMEDY);
            }
        }
        if (!items.isEmpty()) measure(module, statistics);
        if (statisticsFile != null)
            statisticsFile.write(channel -> format.write(statistics, Channels.newOutputStream(channel)));
        return statistics;
    }

    private Statistics measure(IrModule module, Statistics statistics) {
        try (var _ = Progress.of("calibrating")) {
            statistics.measure(module, new Reading().samples()::iterator);
        }
        return statistics;
    }

    @Override
    public void close() {
        streams.forEach(NumpyStreams::close);
    }

    private static Set<String> namesOf(List<TensorInfo> inputs) {
        return inputs.stream().map(TensorInfo::name).collect(Collectors.toSet());
    }

    /** One pass through the samples. */
    private final class Reading {
        private final NumpyStreams files = new NumpyStreams();
        private final SequencedMap<String, Batcher> batchers = new LinkedHashMap<>();
        private final Set<String> fed = new HashSet<>();
        private int begun;

        Reading() {
            streams.add(files);
            signatures.forEach((key, inputs) -> {
                if (!inputs.isEmpty()) batchers.put(key, new Batcher(key, inputs));
            });
        }

        Cursor<Sample> samples() {
            if (items.isEmpty()) return () -> null;
            Cursor<Sample> given = Cursor.over(items).flatMap(this::begin);
            Cursor<Sample> rest = Cursor.over(List.copyOf(signatures.keySet())).flatMap(this::finish);
            return Cursor.over(List.of(given, rest)).flatMap(cursor -> cursor);
        }

        private Cursor<Sample> begin(Item item) {
            if (items.size() > 1) Progress.at("file", ++begun, items.size());
            return item.files.isEmpty() ? iterate(item) : read(item);
        }

        private Cursor<Sample> read(Item item) {
            Path first = item.files.getFirst();
            String subject =
                    Texts.quoteSome(item.files.stream().map(Path::toString).toList());
            if (!CalibrationFiles.isImage(first))
                return deal(item.part, subject, Batcher.Kind.STACKS, _ -> open(item.files));
            return deal(item.part, subject, Batcher.Kind.IMAGE, inputs -> {
                Tensor image = ImageInput.of(inputs, item.part.normalization()).read(first);
                return Map.of(inputs.getFirst().name(), SampleArray.of(image));
            });
        }

        private Map<String, SampleArray> open(List<Path> paths) {
            files.close();
            Map<String, SampleArray> arrays = new LinkedHashMap<>();
            for (Path path : paths)
                arrays.putAll(
                        Files.isRegularFile(path)
                                ? files.open(path)
                                : inMemory(piped.computeIfAbsent(path, NumpyFiles::read)));
            return arrays;
        }

        private static Map<String, SampleArray> inMemory(Map<String, NdArray> arrays) {
            Map<String, SampleArray> result = new LinkedHashMap<>();
            arrays.forEach((name, array) -> result.put(name, SampleArray.of(array.tensor())));
            return result;
        }

        private Cursor<Sample> iterate(Item item) {
            Iterator<? extends Map<String, NdArray>> rest = ask(item.part.samples()::iterator);
            Iterator<?> earlier = iterators.put(item, rest);
            if (rest == earlier || !ask(rest::hasNext)) {
                String why = earlier == null ? "its iterator is empty" : "it can be gone through only once";
                throw new TenonException(
                        "invalid-input",
                        "the calibration data has no samples",
                        why,
                        "give an iterable that starts anew each time, such as a list");
            }
            AtomicLong count = new AtomicLong();
            Cursor<Map<String, NdArray>> given = () ->
                    ask(rest::hasNext) ? ask(() -> Objects.requireNonNull(rest.next(), "a sample is null")) : null;
            return given.flatMap(arrays -> deal(
                    item.part,
                    "calibration sample " + count.getAndIncrement(),
                    Batcher.Kind.CALL,
                    _ -> inMemory(arrays)));
        }

        /** What the user's own code throws is no bug of Tenon's. */
        private static <T> T ask(Supplier<T> usersCode) {
            try {
                return usersCode.get();
            } catch (RuntimeException e) {
                throw TenonException.causedBy(
                        e,
                        new Diagnostic(
                                "invalid-input",
                                "the calibration data failed to give a sample",
                                Texts.printable(e.toString()),
                                "mend the iterable, which is gone through several times"));
            }
        }

        /** Gives arrays to their signature, or else to all whose inputs they are named after, or else to all they fit. */
        private Cursor<Sample> deal(
                Calibration.Part part,
                String subject,
                Batcher.Kind kind,
                Function<List<TensorInfo>, Map<String, SampleArray>> arrays) {
            List<String> keys = batchers.keySet().stream()
                    .filter(key -> part.signature() == null || key.equals(part.signature()))
                    .toList();
            if (keys.size() > 1) {
                List<String> named = new ArrayList<>(), fitting = new ArrayList<>();
                for (String key : keys) {
                    Batcher batcher = Objects.requireNonNull(batchers.get(key));
                    Map<String, SampleArray> opened =
                            kind == Batcher.Kind.IMAGE && !ImageInput.takesImages(batcher.inputs())
                                    ? Map.of()
                                    : arrays.apply(batcher.inputs());
                    if (!batcher.fits(opened, kind)) continue;
                    (opened.keySet().equals(namesOf(batcher.inputs())) ? named : fitting).add(key);
                }
                keys = named.isEmpty() ? fitting : named;
            }
            if (keys.isEmpty()) {
                String why = signatures.entrySet().stream()
                        .map(each -> Texts.quote(each.getKey()) + " takes "
                                + (each.getValue().isEmpty() ? "no inputs" : Texts.join(each.getValue())))
                        .collect(Collectors.joining("; "));
                throw new TenonException(
                        "invalid-input",
                        subject + " fits no signature",
                        why,
                        "give an array for each input of one of them");
            }
            fed.addAll(keys);
            return Cursor.over(keys).flatMap(key -> {
                Batcher batcher = Objects.requireNonNull(batchers.get(key));
                return batcher.calls(arrays.apply(batcher.inputs()), subject, kind);
            });
        }

        /** A signature's last batch, or its one call if it has no inputs. */
        private Cursor<Sample> finish(String key) {
            files.close();
            Batcher batcher = batchers.get(key);
            if (batcher != null && !fed.contains(key) && savedStatistics.isEmpty()) {
                throw new TenonException(
                        "invalid-input",
                        "there is no calibration data for signature " + Texts.quote(key),
                        "it takes " + Texts.join(batcher.inputs()),
                        "give data for each signature, or convert only those that have some");
            }
            Sample last = batcher == null ? new Sample(key, List.of()) : batcher.flush();
            return Cursor.over(last == null ? List.of() : List.of(last));
        }
    }
}
