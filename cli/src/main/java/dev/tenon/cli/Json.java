package dev.tenon.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;

/** JSON as every command prints it. */
final class Json {
    interface Document {
        void writeTo(JsonGenerator json) throws IOException;
    }

    private Json() {}

    static String of(Document document) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            // Escaping all but ASCII keeps names from acting on a terminal, and from being garbled by its encoding.
            json.setHighestNonEscapedChar(127).useDefaultPrettyPrinter();
            document.writeTo(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
