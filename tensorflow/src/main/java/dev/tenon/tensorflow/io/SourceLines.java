package dev.tenon.tensorflow.io;

import com.google.protobuf.WireFormat;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Location;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.GraphDebugInfo;
import org.tensorflow.proto.GraphDebugInfo.FileLineCol;
import org.tensorflow.proto.GraphDebugInfo.StackTrace;

/** The line of Python that made each node, for a model that was saved with {@code save_debug_info}. */
final class SourceLines {
    private final List<String> files;
    private final Map<String, Message> traces;
    private final Map<Long, Message> frames;

    private SourceLines(Message info) {
        files = info.strings(GraphDebugInfo.FILES_FIELD_NUMBER);
        frames = byId(info, GraphDebugInfo.FRAMES_BY_ID_FIELD_NUMBER);
        // Older files spell out each trace, and newer ones share traces and frames by number.
        traces = info.map(GraphDebugInfo.TRACES_FIELD_NUMBER);
        Map<Long, Message> shared = byId(info, GraphDebugInfo.TRACES_BY_ID_FIELD_NUMBER);
        for (Message entry : info.messages(GraphDebugInfo.NAME_TO_TRACE_ID_FIELD_NUMBER)) {
            traces.put(
                    entry.string(Message.MAP_KEY), shared.getOrDefault(entry.number(Message.MAP_VALUE), Message.EMPTY));
        }
    }

    static SourceLines of(MetaGraph model, @Nullable Path folder) {
        Path file = folder == null ? null : folder.resolve("debug").resolve("saved_model_debug_info.pb");
        try {
            return new SourceLines(
                    file != null && Files.exists(file) ? MappedFiles.mapMessage(file) : model.debugInfo());
        } catch (MalformedException | Diagnostic e) {
            // The model is whole without its lines.
            return new SourceLines(Message.EMPTY);
        }
    }

    private static Map<Long, Message> byId(Message info, int field) {
        Map<Long, Message> map = new HashMap<>();
        for (Message entry : info.messages(field))
            map.put(entry.number(Message.MAP_KEY), entry.message(Message.MAP_VALUE));
        return map;
    }

    /** With the innermost line that is the user's own, if one is recorded. */
    Location locate(Node node) {
        Location named = node.location();
        Message trace = traces.isEmpty() ? null : traces.get(node.name() + "@" + node.function());
        if (trace == null) return named;
        List<Message> stack = trace.messages(StackTrace.FILE_LINE_COLS_FIELD_NUMBER);
        for (long id : trace.numbers(StackTrace.FRAME_ID_FIELD_NUMBER, WireFormat.WIRETYPE_FIXED64))
            stack.add(frames.getOrDefault(id, Message.EMPTY));
        for (Message frame : stack.reversed()) {
            long index = frame.number(FileLineCol.FILE_INDEX_FIELD_NUMBER);
            String file =
                    index >= 0 && index < files.size() ? files.get((int) index).replace('\\', '/') : "";
            if (file.isEmpty() || file.contains("-packages/") || file.contains("__autograph_generated")) continue;
            return new Location(
                    named.name(),
                    file.substring(file.lastIndexOf('/') + 1),
                    (int) frame.number(FileLineCol.LINE_FIELD_NUMBER),
                    0);
        }
        return named;
    }
}
