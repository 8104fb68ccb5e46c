package dev.tenon.keras.layer;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.support.Texts;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects the layers that cannot be converted, so that one error names them all. */
public final class Failures {
    private final Set<Diagnostic.Detail> details = new LinkedHashSet<>();
    private String code = "";

    public static Diagnostic of(LayerSpec layer, Refusal refusal) {
        return diagnostic(refusal.code(), List.of(refusal.at(layer.describe())));
    }

    /** The same failures, as seen from outside the model or wrapper that they are in. */
    static Diagnostic within(LayerSpec outer, Diagnostic inner) {
        String suffix = " in " + Texts.quote(outer.name());
        return diagnostic(
                inner.code(),
                inner.details().stream()
                        .map(each -> new Diagnostic.Detail(each.where() + suffix, each.why(), each.fix()))
                        .toList());
    }

    public static Diagnostic diagnostic(String code, List<Diagnostic.Detail> details) {
        long layers = details.stream().filter(each -> !each.where().isEmpty()).count();
        return new Diagnostic(code, Texts.count(layers, "layer") + " cannot be converted", details);
    }

    void add(Diagnostic failure) {
        if (code.isEmpty()) code = failure.code();
        details.addAll(failure.details());
    }

    /** Looks at a layer that cannot be called, because its input failed. Only its class can be judged. */
    void scan(LayerSpec layer, Catalog catalog) {
        if (Models.isInput(layer)) return;
        if (catalog.find(layer) == null) {
            add(of(layer, catalog.whyNot(layer)));
            return;
        }
        Failures inner = new Failures();
        for (LayerSpec part : Models.parts(layer)) inner.scan(part, catalog);
        if (!inner.details.isEmpty()) add(within(layer, inner.toDiagnostic()));
    }

    void raise() {
        if (!details.isEmpty()) throw toDiagnostic();
    }

    private Diagnostic toDiagnostic() {
        return diagnostic(code, List.copyOf(details));
    }
}
