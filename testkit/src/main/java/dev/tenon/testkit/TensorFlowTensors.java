package dev.tenon.testkit;

import static org.tensorflow.internal.c_api.global.tensorflow.TF_Dim;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_NumDims;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_StringCopy;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_StringGetDataPointer;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_StringGetSize;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_StringInit;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_TensorByteSize;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_TensorData;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_TensorType;

import com.google.protobuf.ByteString;
import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Loader;
import org.tensorflow.internal.c_api.TF_TString;
import org.tensorflow.internal.c_api.TF_Tensor;
import org.tensorflow.proto.TensorProto;

/** Copies tensors into and out of real TensorFlow. */
final class TensorFlowTensors {
    private TensorFlowTensors() {}

    static TensorProto toProto(Tensor tensor) {
        TensorProto.Builder proto = TensorProto.newBuilder()
                .setDtype(TypeCodes.tensorFlow(tensor.dtype()))
                .setTensorShape(
                        AttrValues.shape(Arrays.stream(tensor.dims()).boxed().toList()));
        if (tensor.dtype() == DType.STRING) {
            tensor.strings().forEach(string -> proto.addStringVal(ByteString.copyFrom(string)));
        } else {
            proto.setTensorContent(ByteString.copyFrom(Elements.bytes(tensor)));
        }
        return proto.build();
    }

    /** The result belongs to the current {@code PointerScope}. */
    static TF_Tensor toNative(Tensor tensor) {
        int type = TypeCodes.tensorFlow(tensor.dtype()).getNumber();
        if (tensor.dtype() != DType.STRING) {
            byte[] bytes = Elements.bytes(tensor);
            TF_Tensor result = TF_Tensor.allocateTensor(type, tensor.dims(), bytes.length);
            Elements.copy(bytes, TF_TensorData(result));
            return result;
        }
        List<byte[]> strings = tensor.strings();
        long size = (long) strings.size() * Loader.sizeof(TF_TString.class);
        TF_Tensor result = TF_Tensor.allocateTensor(type, tensor.dims(), size);
        for (int i = 0; i < strings.size(); i++) {
            TF_TString slot = string(result, i);
            TF_StringInit(slot);
            TF_StringCopy(slot, new BytePointer(strings.get(i)), strings.get(i).length);
        }
        return result;
    }

    static Tensor fromNative(TF_Tensor tensor) {
        DType dtype = TypeCodes.ofTensorFlow(TF_TensorType(tensor));
        long[] dims = IntStream.range(0, TF_NumDims(tensor))
                .mapToLong(i -> TF_Dim(tensor, i))
                .toArray();
        if (dtype != DType.STRING) {
            return Elements.wrap(dtype, dims, Elements.copy(TF_TensorData(tensor), TF_TensorByteSize(tensor)));
        }
        List<byte[]> strings = new ArrayList<>();
        for (int i = 0; i < Elements.count(dims); i++) {
            TF_TString slot = string(tensor, i);
            strings.add(Elements.copy(TF_StringGetDataPointer(slot), TF_StringGetSize(slot)));
        }
        return Elements.wrap(dims, strings);
    }

    private static TF_TString string(TF_Tensor tensor, int index) {
        return new TF_TString(TF_TensorData(tensor)).position(index);
    }
}
