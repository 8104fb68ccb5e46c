package dev.tenon.testkit;

import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteBFloat16;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteBool;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteComplex128;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteComplex64;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteFloat16;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteFloat32;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteFloat64;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteInt16;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteInt32;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteInt64;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteInt8;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteString;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteUInt16;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteUInt32;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteUInt64;
import static org.bytedeco.tensorflowlite.global.tensorflowlite.kTfLiteUInt8;

import dev.tenon.ir.DType;
import java.util.List;
import java.util.function.Predicate;
import org.tensorflow.proto.DataType;

/** The oracles' codes for element types. Not shared with the product, so that a mistake there cannot cancel out. */
final class TypeCodes {
    private record Row(DType dtype, DataType tensorFlow, int lite) {}

    private static final List<Row> ROWS = List.of(
            new Row(DType.BOOL, DataType.DT_BOOL, kTfLiteBool),
            new Row(DType.I8, DataType.DT_INT8, kTfLiteInt8),
            new Row(DType.I16, DataType.DT_INT16, kTfLiteInt16),
            new Row(DType.I32, DataType.DT_INT32, kTfLiteInt32),
            new Row(DType.I64, DataType.DT_INT64, kTfLiteInt64),
            new Row(DType.U8, DataType.DT_UINT8, kTfLiteUInt8),
            new Row(DType.U16, DataType.DT_UINT16, kTfLiteUInt16),
            new Row(DType.U32, DataType.DT_UINT32, kTfLiteUInt32),
            new Row(DType.U64, DataType.DT_UINT64, kTfLiteUInt64),
            new Row(DType.F16, DataType.DT_HALF, kTfLiteFloat16),
            new Row(DType.BF16, DataType.DT_BFLOAT16, kTfLiteBFloat16),
            new Row(DType.F32, DataType.DT_FLOAT, kTfLiteFloat32),
            new Row(DType.F64, DataType.DT_DOUBLE, kTfLiteFloat64),
            new Row(DType.C64, DataType.DT_COMPLEX64, kTfLiteComplex64),
            new Row(DType.C128, DataType.DT_COMPLEX128, kTfLiteComplex128),
            new Row(DType.STRING, DataType.DT_STRING, kTfLiteString));

    private TypeCodes() {}

    static DataType tensorFlow(DType dtype) {
        return find(row -> row.dtype() == dtype, dtype).tensorFlow();
    }

    static DType ofTensorFlow(int code) {
        return find(row -> row.tensorFlow().getNumber() == code, "TensorFlow type " + code)
                .dtype();
    }

    static DType ofLite(int code) {
        return find(row -> row.lite() == code, "TFLite type " + code).dtype();
    }

    private static Row find(Predicate<Row> wanted, Object type) {
        return ROWS.stream()
                .filter(wanted)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(type + " cannot be passed to or from an oracle"));
    }
}
