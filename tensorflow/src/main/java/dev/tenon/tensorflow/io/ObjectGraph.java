package dev.tenon.tensorflow.io;

import com.google.protobuf.WireFormat;
import dev.tenon.ir.Attribute;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.SavedObjectGraphOuterClass.SavedConcreteFunction;
import org.tensorflow.proto.SavedObjectGraphOuterClass.SavedObject;
import org.tensorflow.proto.SavedObjectGraphOuterClass.SavedObjectGraph;
import org.tensorflow.proto.TrackableObjectGraphOuterClass.TrackableObjectGraph;
import org.tensorflow.proto.TrackableObjectGraphOuterClass.TrackableObjectGraph.TrackableObject;

/** Finds variables in a checkpoint as Python's loader does: by their paths among the objects that were saved. */
final class ObjectGraph {
    private static final String CHECKPOINT_OBJECTS = "_CHECKPOINTABLE_OBJECT_GRAPH";
    private static final String VARIABLE_VALUE = "VARIABLE_VALUE";

    private ObjectGraph() {}

    /** The checkpoint's key for each variable that a call in the main graph captures, by {@link Resources#identity}. */
    static Map<List<String>, String> keys(MetaGraph model, TensorBundle bundle) {
        Map<Long, Message> saved =
                match(model.objectGraph().messages(SavedObjectGraph.NODES_FIELD_NUMBER), checkpointObjects(bundle));
        Map<String, Message> functions = model.objectGraph().map(SavedObjectGraph.CONCRETE_FUNCTIONS_FIELD_NUMBER);
        Map<List<String>, String> keys = new HashMap<>();
        for (Node call : model.graph().nodes()) {
            if (!call.is("StatefulPartitionedCall") || !(call.attributes().get("f") instanceof Attribute.Symbol callee))
                continue;
            long[] captured = functions
                    .getOrDefault(callee.name(), Message.EMPTY)
                    .numbers(SavedConcreteFunction.BOUND_INPUTS_FIELD_NUMBER, WireFormat.WIRETYPE_VARINT);
            int first =
                    model.library().function(callee.name(), call).arguments().size() - captured.length;
            if (first < 0) throw call.invalid("its function captures more than it takes");
            for (int i = 0; i < captured.length; i++) {
                Node variable = model.graph().source(call.input(first + i), call);
                String key = valueKey(saved.getOrDefault(captured[i], Message.EMPTY));
                if (variable.isVariable() && key != null) keys.put(Resources.identity(variable), key);
            }
        }
        return keys;
    }

    private static List<Message> checkpointObjects(TensorBundle bundle) {
        if (!bundle.has(CHECKPOINT_OBJECTS)) return List.of();
        return Message.of(bundle.read(CHECKPOINT_OBJECTS, "").first().strings().getFirst())
                .messages(TrackableObjectGraph.NODES_FIELD_NUMBER);
    }

    /** For each of the model's objects, the checkpoint's object that the same path leads to from the root. */
    private static Map<Long, Message> match(List<Message> modelObjects, List<Message> checkpointObjects) {
        Map<Long, Message> matched = new HashMap<>();
        if (checkpointObjects.isEmpty()) return matched;
        matched.put(0L, checkpointObjects.getFirst());
        for (Deque<Long> pending = new ArrayDeque<>(List.of(0L)); !pending.isEmpty(); ) {
            long id = pending.remove();
            Map<String, Long> saved =
                    children(Objects.requireNonNull(matched.get(id)), TrackableObject.CHILDREN_FIELD_NUMBER);
            for (Map.Entry<String, Long> child : children(object(modelObjects, id), SavedObject.CHILDREN_FIELD_NUMBER)
                    .entrySet()) {
                Long twin = saved.get(child.getKey());
                if (twin != null && matched.putIfAbsent(child.getValue(), object(checkpointObjects, twin)) == null)
                    pending.add(child.getValue());
            }
        }
        return matched;
    }

    private static Message object(List<Message> objects, long id) {
        if (id < 0 || id >= objects.size())
            throw new MalformedException("it refers to object " + id + " of " + objects.size());
        return objects.get((int) id);
    }

    private static Map<String, Long> children(Message object, int field) {
        Map<String, Long> children = new LinkedHashMap<>();
        for (Message child : object.messages(field)) {
            children.put(
                    child.string(TrackableObject.ObjectReference.LOCAL_NAME_FIELD_NUMBER),
                    child.number(TrackableObject.ObjectReference.NODE_ID_FIELD_NUMBER));
        }
        return children;
    }

    private static @Nullable String valueKey(Message object) {
        for (Message tensor : object.messages(TrackableObject.ATTRIBUTES_FIELD_NUMBER)) {
            if (tensor.string(TrackableObject.SerializedTensor.NAME_FIELD_NUMBER)
                    .equals(VARIABLE_VALUE)) {
                return tensor.string(TrackableObject.SerializedTensor.CHECKPOINT_KEY_FIELD_NUMBER);
            }
        }
        return null;
    }
}
