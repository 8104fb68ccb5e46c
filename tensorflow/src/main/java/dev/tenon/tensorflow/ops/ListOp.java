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

    public static final Attr<Boolean> IDENTICAL_SHAPES =
            Attr.bool("identical_element_shapes").orElse(false);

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
        LENGTH,
        /** Makes a list of no elements. */
        EMPTY,
        /** Makes a list of rows at given places (rows, indices), and perhaps of a least length, which is the last operand. */
        PLACE,
        /** Adds an element at the end (element). */
        PUSH,
        /** Gives the list without its last element, and that element. */
        POP,
        /** Cuts the list short, or adds unset elements (length). */
        RESIZE,
        /** Gives all elements joined along their first axis, and their sizes along it. */
        CONCAT,
        /** Makes a list of a tensor's pieces (tensor), whose sizes follow. */
        SPLIT,
        /** Gives the shape that the list was told its elements have. */
        ELEMENT_SHAPE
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
            list("ElementShape", Role.ELEMENT_SHAPE, 0, NONE, NONE),
            list("PushBack", Role.PUSH, 0, 1, NONE),
            list("PopBack", Role.POP, 0, NONE, 1),
            list("Resize", Role.RESIZE, 0, 1, NONE),
            list("Scatter", Role.PLACE, NONE, 0, 2),
            list("ScatterV2", Role.PLACE, NONE, 0, 2),
            list("ScatterIntoExistingList", Role.SCATTER, 0, 1, NONE),
            list("Concat", Role.CONCAT, 0, NONE, NONE),
            list("ConcatV2", Role.CONCAT, 0, NONE, 1),
            list("Split", Role.SPLIT, NONE, 0, 1),
            TfOps.DIALECT.add(new ListOp("tf.EmptyTensorList", Role.EMPTY, NONE, NONE, 0, Trait.READS_STATE)),
            array("Concat", Role.CONCAT, 1, NONE),
            array("Split", Role.SPLIT, 3, 1),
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
        Trait[] traits = role == Role.SET || role == Role.SCATTER || role == Role.SPLIT
                ? new Trait[0]
                : new Trait[] {Trait.READS_STATE};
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
            case RESERVE, UNSTACK, SET, SCATTER, EMPTY, PLACE, PUSH, RESIZE, SPLIT ->
                op.results().getLast();
            case POP -> op.result(0);
            case GET, GATHER, STACK, LENGTH, CONCAT, ELEMENT_SHAPE -> null;
        };
    }

    /** One of the operands that the {@link Role} names. */
    public Value argument(Operation op, int index) {
        // A TensorList takes the rows before the indices, and a TensorArray after them.
        boolean swapped = role == Role.SCATTER && !isArray();
        return op.operand(firstArgument + (swapped ? 1 - index : index));
    }

    /** The operand that describes the elements' shape: -1 stands for an unknown size, or as a scalar for an unknown rank. */
    public @Nullable Value elementShape(Operation op) {
        return elementShape == NONE ? null : op.operand(elementShape);
    }
}
