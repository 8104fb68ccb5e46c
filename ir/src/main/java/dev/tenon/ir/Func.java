package dev.tenon.ir;

import java.util.List;

/**
 * A view of a {@code func.func}. The type of a function with a body is read off its arguments and its return, so it
 * cannot go stale; only a declaration has the attribute {@code function_type}.
 */
public record Func(Operation op) {
    public static final Attr<FunctionType> DECLARED_TYPE = Attr.type("function_type", FunctionType.class);
    public static final Attr<String> VISIBILITY = Attr.string("sym_visibility").orElse("public");
    public static final Attr<List<Attribute.Dict>> ARGUMENT_ATTRS =
            Attr.plain("arg_attrs", Attribute.Dict.class).list().orElse(List.of());
    public static final Attr<List<Attribute.Dict>> RESULT_ATTRS =
            Attr.plain("res_attrs", Attribute.Dict.class).list().orElse(List.of());

    public String name() {
        return op.get(Builtin.SYM_NAME);
    }

    public boolean isPublic() {
        return op.get(VISIBILITY).equals("public");
    }

    public void makePrivate() {
        op.set(VISIBILITY, "private");
    }

    public boolean hasBody() {
        return !op.regions().isEmpty() && !op.regions().getFirst().blocks().isEmpty();
    }

    public Block body() {
        return op.body(0);
    }

    public List<Value> arguments() {
        return body().arguments();
    }

    /** The values that the function returns. */
    public List<Value> results() {
        for (Block block : op.regions().getFirst().blocks()) {
            if (block.terminator().is(Builtin.RETURN)) return block.terminator().operands();
        }
        throw new InvalidOpException("function @" + name() + " does not return");
    }

    public FunctionType type() {
        if (op.has(DECLARED_TYPE)) return op.get(DECLARED_TYPE);
        return new FunctionType(Operation.typesOf(arguments()), Operation.typesOf(results()));
    }
}
