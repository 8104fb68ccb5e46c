package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.keras.Layers;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.file.KerasFile;
import dev.tenon.keras.layer.Family;
import dev.tenon.keras.layer.Layer;
import dev.tenon.testkit.Generated;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prints the reference of Keras layers, and checks that real Keras vouches for each. */
class KerasReferenceTest {
    /** Former names of layers that are in fixtures. No Keras that still installs writes them. */
    private static final Set<String> RETIRED = Set.of("BatchNormalizationV1", "BatchNormalizationV2", "Model");

    @Test
    void theReferenceIsCurrent() {
        StringBuilder page = new StringBuilder("""
                # Keras layers

                Generated from the code: `./mvnw verify -Dtenon.update=true` rewrites this page.

                Tenon reads these layers from [Keras files](keras-files.md), by the name of their class or function.
                """);
        for (Family family : Layers.ALL.families()) {
            page.append("\n## ").append(family.title()).append("\n\n");
            page.append(family.layers().stream()
                    .map(layer -> "`" + layer.kind() + "`")
                    .sorted(String.CASE_INSENSITIVE_ORDER)
                    .collect(Collectors.joining(", ", "", "\n")));
        }
        Generated.assertCurrent(Path.of("../docs/keras-layers.md"), page.toString());
    }

    @Test
    void everyLayerIsListedOnce() {
        assertThat(Layers.ALL.families())
                .flatMap(Family::layers)
                .map(Layer::kind)
                .doesNotHaveDuplicates();
    }

    @Test
    void everyLayerIsInAFixture(@TempDir Path folder) throws IOException {
        Set<String> missing = new TreeSet<>();
        for (Family family : Layers.ALL.families()) for (Layer layer : family.layers()) missing.add(layer.kind());
        for (String name : KerasFixtures.names()) {
            Path file = KerasFixtures.unpack(name, Files.createTempDirectory(folder, ""));
            removeLayersIn(KerasFile.open(file, null).model().json(), missing);
        }
        assertThat(missing).isEqualTo(new TreeSet<>(RETIRED));
    }

    private static void removeLayersIn(Json json, Set<String> kinds) {
        if (json.isList()) for (Json item : json.items()) removeLayersIn(item, kinds);
        if (!json.isObject()) return;
        Layer layer = json.get("class_name").isString() ? Layers.ALL.find(new LayerSpec(json)) : null;
        if (layer != null) kinds.remove(layer.kind());
        for (Json field : json.fields().values()) removeLayersIn(field, kinds);
    }
}
