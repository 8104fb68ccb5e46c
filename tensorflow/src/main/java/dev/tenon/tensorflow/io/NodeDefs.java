package dev.tenon.tensorflow.io;

import com.google.protobuf.ByteString;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;

/** Turns a {@code tf} op back into TensorFlow's own description of a node. */
public final class NodeDefs {
    private NodeDefs() {}

    /** Whether TensorFlow itself has an op of this kind, as opposed to a library of the user's. */
    public static boolean isStandard(OpDef def) {
        return OpRegistry.find(def.shortName()) != null;
    }

    /** The serialized NodeDef of a standard op. Its inputs are placeholders, since only their number matters. */
    public static byte[] serialize(Operation op) {
        String name = op.def().shortName();
        OpSignature signature = Objects.requireNonNull(OpRegistry.find(name), name);
        SortedMap<String, Attribute> attributes = new TreeMap<>(op.attributes().toMap());
        addGivenByTypes(signature.inputs(), op.operands(), attributes);
        addGivenByTypes(signature.outputs(), op.results(), attributes);
        NodeDef.Builder node = NodeDef.newBuilder().setName(name).setOp(name);
        for (int i = 0; i < op.operandCount(); i++) node.addInput("");
        attributes.forEach((key, value) -> node.putAttr(key, attrValue(value)));
        return node.build().toByteArray();
    }

    /** Restores attributes such as {@code T} and {@code N}. */
    private static void addGivenByTypes(
            List<OpSignature.Argument> arguments, List<Value> values, Map<String, Attribute> into) {
        int length = listLength(arguments, values.size());
        int next = 0;
        for (OpSignature.Argument argument : arguments) {
            List<Attribute> types = new ArrayList<>();
            for (int i = listAttr(argument).isEmpty() ? 1 : length; i > 0; i--) {
                types.add(new Attribute.OfType(values.get(next++).element()));
            }
            if (!argument.countAttr().isEmpty()) into.put(argument.countAttr(), new Attribute.Int(length, DType.I64));
            if (!argument.typeListAttr().isEmpty()) into.put(argument.typeListAttr(), new Attribute.Array(types));
            if (!argument.typeAttr().isEmpty() && !types.isEmpty()) into.put(argument.typeAttr(), types.getFirst());
        }
    }

    /** The length of each argument that is a list. It is known only if one attribute governs them all. */
    private static int listLength(List<OpSignature.Argument> arguments, int tensors) {
        List<String> lists = arguments.stream()
                .map(NodeDefs::listAttr)
                .filter(attr -> !attr.isEmpty())
                .toList();
        int inLists = tensors - (arguments.size() - lists.size());
        if (inLists == 0) return 0;
        if (inLists < 0 || new HashSet<>(lists).size() != 1) {
            throw new InvalidOpException("its tensors cannot be assigned to its arguments");
        }
        return inLists / lists.size();
    }

    private static String listAttr(OpSignature.Argument argument) {
        return argument.countAttr() + argument.typeListAttr();
    }

    static AttrValue attrValue(Attribute attribute) {
        AttrValue.Builder value = AttrValue.newBuilder();
        switch (attribute) {
            case Attribute.Int integer -> value.setI(integer.value());
            case Attribute.Real real -> value.setF((float) real.value());
            case Attribute.Bool flag -> value.setB(flag.value());
            case Bytes bytes -> value.setS(ByteString.copyFrom(bytes.toArray()));
            case Shape shape -> value.setShape(shape(shape));
            case Tensor tensor -> value.setTensor(tensor(tensor));
            case Attribute.OfType(ElementType element) -> value.setTypeValue(DataTypes.numberOf(element));
            case Attribute.Array array -> value.setList(list(array.items()));
            default -> throw new InvalidOpException("it has a function or the like as an attribute");
        }
        return value.build();
    }

    private static AttrValue.ListValue list(List<Attribute> items) {
        AttrValue.ListValue.Builder list = AttrValue.ListValue.newBuilder();
        for (Attribute item : items) {
            AttrValue value = attrValue(item);
            switch (value.getValueCase()) {
                case I -> list.addI(value.getI());
                case F -> list.addF(value.getF());
                case B -> list.addB(value.getB());
                case S -> list.addS(value.getS());
                case SHAPE -> list.addShape(value.getShape());
                case TENSOR -> list.addTensor(value.getTensor());
                case TYPE -> list.addTypeValue(value.getTypeValue());
                default -> throw new InvalidOpException("it has a nested list as an attribute");
            }
        }
        return list.build();
    }

    private static TensorShapeProto shape(Shape shape) {
        TensorShapeProto.Builder proto = TensorShapeProto.newBuilder().setUnknownRank(!shape.isRanked());
        for (int axis = 0; axis < shape.rank(); axis++) proto.addDimBuilder().setSize(shape.dim(axis));
        return proto.build();
    }

    private static TensorProto tensor(Tensor tensor) {
        TensorProto.Builder proto = TensorProto.newBuilder()
                .setDtypeValue(DataTypes.numberOf(tensor.dtype()))
                .setTensorShape(shape(tensor.shape()));
        if (tensor.dtype() != DType.STRING)
            proto.setTensorContent(ByteString.copyFrom(tensor.data().toArray(ValueLayout.JAVA_BYTE)));
        else for (byte[] string : tensor.strings()) proto.addStringVal(ByteString.copyFrom(string));
        return proto.build();
    }
}
