package dev.tenon.opt;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Diagnostic.Detail;
import dev.tenon.ir.Operation;
import dev.tenon.ir.registry.PassSettings.Severity;
import dev.tenon.ir.support.Texts;
import dev.tenon.ir.text.SourceText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One thing that was said of the input.
 *
 * @param line in the input, or {@link #NOWHERE}
 * @param text what an expectation is compared with
 * @param shown how it is printed, with its place
 */
record Message(Severity severity, int line, String text, List<Detail> shown) {
    static final int NOWHERE = 0;

    private static final Pattern LINE = Pattern.compile(":(\\d+):\\d+$");

    static Message at(Operation op, Severity severity, String text, @Nullable SourceText source) {
        SourceText.Place place = source == null ? null : source.placeOf(op);
        return of(severity, text, new Detail(op.describe(), "", ""), place);
    }

    /** One error for each place that the failure names. */
    static List<Message> of(Diagnostic failure, @Nullable SourceText source) {
        String what = Texts.headline(failure);
        List<Detail> details = failure.details();
        if (details.size() == 3 && details.getLast().where().endsWith("^")) { // the parser's, which has its caret
            Matcher line = LINE.matcher(details.getFirst().where());
            int number = line.find() ? Integer.parseInt(line.group(1)) : NOWHERE;
            return List.of(new Message(
                    Severity.ERROR, number, what + ": " + details.getLast().why(), details));
        }
        if (details.isEmpty()) return List.of(new Message(Severity.ERROR, NOWHERE, what, details));
        List<Message> messages = new ArrayList<>();
        for (Detail detail : details) {
            SourceText.Place place = source == null ? null : source.placeOf(detail.where());
            messages.add(of(Severity.ERROR, what + ": " + detail.why(), detail, place));
        }
        return messages;
    }

    private static Message of(Severity severity, String text, Detail detail, SourceText.@Nullable Place place) {
        if (place == null) return new Message(severity, NOWHERE, text, List.of(detail));
        boolean isNamed = detail.where().contains(place.location().toString());
        return new Message(
                severity,
                place.location().line(),
                text,
                List.of(
                        new Detail(isNamed ? detail.where() : detail.where() + ", " + place.location(), "", ""),
                        new Detail(place.excerpt(), "", ""),
                        new Detail(place.caret(), detail.why(), detail.fix())));
    }

    String kind() {
        return severity.name().toLowerCase(Locale.ROOT);
    }

    /** For what does not stop the run. */
    @Override
    public String toString() {
        StringBuilder lines = new StringBuilder(kind() + ": " + Texts.printable(text));
        for (Detail detail : shown) lines.append("\n  ").append(Texts.printable(detail.where()));
        return lines.toString();
    }
}
