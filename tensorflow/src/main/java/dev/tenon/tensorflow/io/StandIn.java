package dev.tenon.tensorflow.io;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.support.Texts;
import dev.tenon.tensorflow.ops.TfImage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.NameAttrList;

/** A function's mark that a converter should put an operator in its place. Its body often computes something else. */
record StandIn(String operator, Attributes options) {
    private static final String FUSABLE = "tfl_fusable_op";

    /** Null for other functions, and for those whose mark only says what their body does. */
    static @Nullable StandIn of(Message function) {
        Message mark = function.map(FunctionDef.ATTR_FIELD_NUMBER).get("_implements");
        if (mark == null) return null;
        Message named = mark.message(AttrValue.FUNC_FIELD_NUMBER);
        Map<String, Attribute> options = new TreeMap<>();
        named.map(NameAttrList.ATTR_FIELD_NUMBER).forEach((name, value) -> options.put(name, AttrProtos.read(value)));
        boolean fusable = options.remove(FUSABLE) instanceof Attribute.Bool flag && flag.value();
        StandIn standIn = new StandIn(named.string(NameAttrList.NAME_FIELD_NUMBER), Attributes.of(options));
        return fusable || standIn.isKnown() ? standIn : null;
    }

    /** The Object Detection API ends an SSD with a function that returns zeros. */
    boolean isKnown() {
        return operator.equals(TfImage.DETECTION_POST_PROCESS.shortName());
    }

    /** Makes the {@linkplain #isKnown known} op the whole body of a function. */
    void fill(Func function, int results) {
        List<Type> types = Collections.nCopies(results, TensorType.unranked(DType.F32));
        Operation op = function.body()
                .append(new Operation(
                        TfImage.DETECTION_POST_PROCESS,
                        Location.named(operator),
                        function.arguments(),
                        types,
                        options));
        function.body()
                .append(new Operation(Builtin.RETURN, Location.UNKNOWN, op.results(), List.of(), Attributes.EMPTY));
    }

    String bodyWasTaken() {
        return "a function is marked to become the TFLite operator " + Texts.quote(operator)
                + "; its body is used instead, so check that the body is no placeholder";
    }
}
