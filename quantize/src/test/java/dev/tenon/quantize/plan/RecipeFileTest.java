package dev.tenon.quantize.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecipeFileTest {
    @TempDir
    Path folder;

    private Path file() {
        return folder.resolve("recipe.json");
    }

    @Test
    void whatIsWrittenIsReadBack() throws IOException {
        Recipe recipe = Recipe.of(Mode.INT8).with(List.of(new Selector("/é\"\\*"), new Selector("add")), Mode.INT16X8);
        Settings settings = new Settings(recipe, true, DType.U8, DType.I16, true);
        try (OutputStream stream = Files.newOutputStream(file())) {
            RecipeFile.write(settings, stream);
        }

        assertThat(RecipeFile.read(file())).hasToString(settings.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aFileAsPeopleSaveItIsRead(String charset) throws IOException {
        String text =
                "\uFEFF{\"layers\": [{\"mode\": \"FLOAT\", \"match\": \"tête\"},], // why\r\n\"mode\": \"int4\", \"version\": 1}\r\n";
        Files.writeString(file(), text, Charset.forName(charset));

        Settings expected =
                Settings.of(Mode.INT4).with(Recipe.of(Mode.INT4).with(List.of(new Selector("tête")), Mode.FLOAT));
        assertThat(RecipeFile.read(file())).hasToString(expected.toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                        | expected an object
            {"mode": "int8"}                                          | it has no "version"
            {"version": 2, "mode": "int8"}                            | its version is 2
            {"version": 1}                                            | it has no "mode"
            {"version": 1, "mode": "int7"}                            | "mode" is "int7", which is not one of float,
            {"version": 1, "mode": "int8", "mode": "int4"}            | Duplicate field 'mode'
            {"version": 1, "mode": "int8", "pertensor": true}         | the field "pertensor" is not one of
            {"version": 1, "mode": "int8", "layers": {}}              | must be a list
            {"version": 1, "mode": "int8", "layers": [{"match": "a"}]} | needs a "match" and a "mode"
            {"version": 1, "mode": "int8", "layers": [{"match": ""}]} | must be an op kind or a name
            {"version": 1, "mode": "int8", "layers": [                | Unexpected end-of-input
            {"version": 1, "mode": "int8"} {}                         | more after the object
            """)
    void aMistakeIsNamedWithItsLine(String text, String words) throws IOException {
        Files.writeString(file(), "\n" + text);

        assertThatThrownBy(() -> RecipeFile.read(file()))
                .hasMessageContainingAll("error[invalid-recipe]", "line 2: ", words);
    }
}
