package dev.tenon.ir;

import dev.tenon.ir.support.Texts;
import java.util.List;

/** An error that the user can act on: what went wrong, and for each place where it did, why and what to do. */
public final class Diagnostic extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String code;
    private final transient List<Detail> details;

    /** One place that an error concerns. Parts that are empty are left out. */
    public record Detail(String where, String why, String fix) {}

    /** The code is a stable word such as {@code corrupt-file}. */
    public Diagnostic(String code, String what, List<Detail> details) {
        super(render(code, what, details));
        this.code = code;
        this.details = List.copyOf(details);
    }

    public Diagnostic(String code, String what, String why, String fix) {
        this(code, what, List.of(new Detail("", why, fix)));
    }

    /** The model itself is at fault, at this op. */
    public static Diagnostic invalid(Operation op, String why) {
        String fix = "check the model at this op, and any shapes that you gave for its inputs";
        return new Diagnostic("invalid-model", "the model is not valid", List.of(new Detail(op.describe(), why, fix)));
    }

    public String code() {
        return code;
    }

    public List<Detail> details() {
        return details;
    }

    private static String render(String code, String what, List<Detail> details) {
        StringBuilder text = new StringBuilder("error[" + code + "]: " + Texts.printable(what));
        for (Detail detail : details) {
            String indent = detail.where.isEmpty() ? "\n  " : "\n    ";
            if (!detail.where.isEmpty()) text.append("\n  ").append(Texts.printable(detail.where));
            if (!detail.why.isEmpty()) text.append(indent).append("why: ").append(Texts.printable(detail.why));
            if (!detail.fix.isEmpty()) text.append(indent).append("fix: ").append(Texts.printable(detail.fix));
        }
        return text.toString();
    }
}
