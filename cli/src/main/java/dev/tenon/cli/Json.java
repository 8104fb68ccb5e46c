package dev.tenon.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;

/** JSON as every command prints it. */
final class Json {
    interface Document {
        void writeTo(JsonGenerator json) throws IOException;
    }

    interface Fields<T> {
        void write(T item) throws IOException;
    }

    private Json() {}

    /** A field that holds an object for each item. */
    static <T> void objects(JsonGenerator json, String field, List<T> items, Fields<T> fields) throws IOException {
        json.writeArrayFieldStart(field);
        for (T item : items) {
            json.writeStartObject();
            fields.write(item);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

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
