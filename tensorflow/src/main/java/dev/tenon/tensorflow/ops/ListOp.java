package dev.tenon.tensorflow.ops;

import dev.tenon.ir.Attr;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An op on a list of tensors. A TensorArray of TensorFlow 1 is a list too: its "flow" scalar goes from op to op just as
 * a list would, so it can stand for the contents, and the handle is not needed.
 */
public final class ListOp extends OpDef {
    public static final Attr<Shape> ELEMENT_SHAPE =
            Attr.plain("element_shape", Shape.class).orElse(Shape.UNRANKED);
    public static final Attr<Boolean> DYNAMIC_SIZE = Attr.bool("dynamic_size").orElse(false);
    public static final Attr<Boolean> RESIZES =
            Attr.bool("resize_if_index_out_of_bounds").orElse(false);

    /** What an op does. Its operands, apart from any handle and the list, are given in parentheses. */
    public enum Role {
        /** Makes a list of unset elements (length). */
        RESERVE,
        /** Makes a list of a tensor's rows (tensor). */
        UNSTACK,
        /** Gives an element (index). */
        GET,
        /** Changes an element (index, element). */
        SET,
        /** Gives some elements as rows (indices). */
        GATHER,
        /** Changes some elements (indices, rows). */
        SCATTER,
        /** Gives all elements as rows. */
        STACK,
        /** Gives the length. */
        LENGTH
    }

    private static final int NONE = -1;

    public static final List<ListOp> ALL = List.of(
            list("Reserve", Role.RESERVE, NONE, 1, 0),
            list("FromTensor", Role.UNSTACK, NONE, 0, 1),
            list("GetItem", Role.GET, 0, 1, 2),
            list("SetItem", Role.SET, 0, 1, NONE),
            list("Gather", Role.GATHER, 0, 1, 2),
            list("Stack", Role.STACK, 0, NONE, 1),
            list("Length", Role.LENGTH, 0, NONE, NONE),
            array("", Role.RESERVE, NONE, 0),
            array("Read", Role.GET, 2, 1),
            array("Write", Role.SET, 3, 1),
            array("Gather", Role.GATHER, 2, 1),
            array("Scatter", Role.SCATTER, 3, 1),
            array("Size", Role.LENGTH, 1, NONE));

    private final Role role;
    private final int list;
    private final int firstArgument;
    private final int elementShape;

    private ListOp(String name, Role role, int list, int firstArgument, int elementShape, Trait... traits) {
        super(name, "A step on a list of tensors.", Semantics.UNKNOWN, traits);
        this.role = role;
        this.list = list;
        this.firstArgument = firstArgument;
        this.elementShape = elementShape;
    }

    /** Not pure, so that two lists that start alike are not merged and made to share an element shape. */
    private static ListOp list(String name, Role role, int list, int firstArgument, int elementShape) {
        return TfOps.DIALECT.add(
                new ListOp("tf.TensorList" + name, role, list, firstArgument, elementShape, Trait.READS_STATE));
    }

    private static ListOp array(String name, Role role, int flow, int firstArgument) {
        Trait[] traits = role == Role.SET || role == Role.SCATTER ? new Trait[0] : new Trait[] {Trait.READS_STATE};
        return TfOps.DIALECT.add(new ListOp("tf.TensorArray" + name + "V3", role, flow, firstArgument, NONE, traits));
    }

    /** Loading the class declares its ops. */
    static void declare() {}

    public Role role() {
        return role;
    }

    public boolean isArray() {
        return shortName().startsWith("TensorArray");
    }

    /** The position of the list among the operands, or -1 for an op that makes one. */
    public int listOperand() {
        return list;
    }

    /** The list that the op gives, if it gives one. */
    public @Nullable Value listResult(Operation op) {
        return switch (role) {
            case RESERVE, UNSTACK, SET, SCATTER -> op.results().getLast();
            case GET, GATHER, STACK, LENGTH -> null;
        };
    }

    /** One of the operands that the {@link Role} names. */
    public Value argument(Operation op, int index) {
        return op.operand(firstArgument + index);
    }

    /** The operand that describes the elements' shape: -1 stands for an unknown size, or as a scalar for an unknown rank. */
    public @Nullable Value elementShape(Operation op) {
        return elementShape == NONE ? null : op.operand(elementShape);
    }
}
