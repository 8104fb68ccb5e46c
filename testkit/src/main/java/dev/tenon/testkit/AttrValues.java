package dev.tenon.testkit;

import com.google.protobuf.ByteString;
import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import java.util.List;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.NameAttrList;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;

/** Turns Java values into attributes of the type that an op's definition names. */
final class AttrValues {
    private AttrValues() {}

    static AttrValue of(String type, Object value) {
        AttrValue.Builder attr = AttrValue.newBuilder();
        switch (type) {
            case "int" -> attr.setI(((Number) value).longValue());
            case "float" -> attr.setF(((Number) value).floatValue());
            case "bool" -> attr.setB((Boolean) value);
            case "string" ->
                attr.setS(
                        value instanceof byte[] bytes
                                ? ByteString.copyFrom(bytes)
                                : ByteString.copyFromUtf8((String) value));
            case "type" -> attr.setType(value instanceof DType dtype ? TypeCodes.tensorFlow(dtype) : (DataType) value);
            case "shape" -> attr.setShape(value instanceof TensorShapeProto shape ? shape : shape((List<?>) value));
            case "tensor" ->
                attr.setTensor(value instanceof TensorProto proto ? proto : TensorFlowTensors.toProto((Tensor) value));
            case "func" -> attr.setFunc(NameAttrList.newBuilder().setName(((TestFunction) value).name()));
            default -> attr.setList(list(type.substring("list(".length(), type.length() - 1), (List<?>) value));
        }
        return attr.build();
    }

    static TensorShapeProto shape(List<?> dims) {
        TensorShapeProto.Builder shape = TensorShapeProto.newBuilder();
        for (Object size : dims) {
            shape.addDim(TensorShapeProto.Dim.newBuilder().setSize(((Number) size).longValue()));
        }
        return shape.build();
    }

    private static AttrValue.ListValue list(String type, List<?> values) {
        AttrValue.ListValue.Builder list = AttrValue.ListValue.newBuilder();
        for (Object value : values) {
            AttrValue element = of(type, value);
            switch (element.getValueCase()) {
                case I -> list.addI(element.getI());
                case F -> list.addF(element.getF());
                case B -> list.addB(element.getB());
                case S -> list.addS(element.getS());
                case TYPE -> list.addType(element.getType());
                case SHAPE -> list.addShape(element.getShape());
                case TENSOR -> list.addTensor(element.getTensor());
                case FUNC -> list.addFunc(element.getFunc());
                default -> throw new IllegalArgumentException("an attribute cannot be a list of " + type);
            }
        }
        return list.build();
    }
}
