package dev.tenon.ir;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A view of a {@code builtin.module}. */
public record IrModule(Operation op) {
    public static IrModule create() {
        Operation op = new Operation(Builtin.MODULE, Location.UNKNOWN, List.of(), List.of(), Attributes.EMPTY);
        op.addRegion().addBlock();
        return new IrModule(op);
    }

    public Block body() {
        return op.body(0);
    }

    public List<Func> functions() {
        List<Func> functions = new ArrayList<>();
        for (Operation each : body().ops()) if (each.is(Builtin.FUNC)) functions.add(new Func(each));
        return functions;
    }

    /** The functions that can be called from outside the module. */
    public List<Func> entryPoints() {
        return functions().stream().filter(Func::isPublic).toList();
    }

    /** The ops that have a name, in order. This walks the module's body, so keep it while you look names up. */
    public Map<String, Operation> symbols() {
        Map<String, Operation> symbols = new LinkedHashMap<>();
        for (Operation each : body().ops())
            if (each.has(Builtin.SYM_NAME)) symbols.put(each.get(Builtin.SYM_NAME), each);
        return symbols;
    }

    /** Appends a public function with an empty entry block, to which the caller adds arguments and ops. */
    public Func addFunction(String name) {
        Attributes attributes = Attributes.EMPTY.with(Builtin.SYM_NAME, name);
        Operation function = new Operation(Builtin.FUNC, Location.UNKNOWN, List.of(), List.of(), attributes);
        function.addRegion().addBlock();
        return new Func(body().append(function));
    }

    /** A snapshot of all ops in the module, each before those nested in it. */
    public List<Operation> walk() {
        return op.walk();
    }

    public IrModule copy() {
        return new IrModule(op.copy(new HashMap<>()));
    }
}
