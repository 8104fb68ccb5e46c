package dev.tenon;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Lineage;
import dev.tenon.ir.convention.Signature;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.lite.target.Device;
import dev.tenon.quantize.plan.Selector;
import dev.tenon.report.Structure;
import dev.tenon.report.Structure.Graph;
import dev.tenon.report.Structure.Node;
import dev.tenon.report.Structure.Role;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Flattens a module into the graphs of a report. */
final class ModuleGraphs {
    private static final int LONGEST_ATTRIBUTE = 200;

    private record Pending(String name, Block block, List<String> inputs, List<String> outputs) {}

    private final Device device;
    private final ConstantBytes constants;
    private final Lineage lineage;
    private final List<Pending> blocks = new ArrayList<>();
    /** The constant behind each value that is only dequantized or made dense. */
    private final Map<Value, Value> packed = new HashMap<>();

    private ModuleGraphs(Device device, ConstantBytes constants, Lineage lineage) {
        this.device = device;
        this.constants = constants;
        this.lineage = lineage;
    }

    static List<Graph> of(IrModule module, Device device, ConstantBytes constants, Lineage lineage) {
        ModuleGraphs all = new ModuleGraphs(device, constants, lineage);
        for (Func function : module.functions()) {
            if (!function.hasBody()) continue;
            Signature names = Signature.isOn(function)
                    ? Signature.of(function)
                    : new Signature(function.name(), List.of(), List.of());
            all.blocks.add(new Pending(names.key(), function.body(), names.inputs(), names.outputs()));
        }
        List<Graph> graphs = new ArrayList<>();
        while (graphs.size() < all.blocks.size()) graphs.add(all.graph(all.blocks.get(graphs.size())));
        return graphs;
    }

    private Graph graph(Pending pending) {
        List<Node> nodes = new ArrayList<>();
        Map<Value, Integer> producers = new HashMap<>();
        for (Value argument : pending.block.arguments()) {
            producers.put(argument, nodes.size());
            nodes.add(end(Role.INPUT, pending.inputs, argument.index(), argument, List.of()));
        }
        for (Operation op : pending.block.ops()) {
            if (op.has(Trait.CONSTANT) || op.is(Tfl.NO_VALUE) || op.is(Tfl.STATE)) continue;
            if (onlyUnpacks(op)) {
                packed.put(op.result(), stored(op.operand(0)));
                continue;
            }
            if (op.has(Trait.TERMINATOR)) {
                for (int i = 0; i < op.operandCount(); i++) {
                    Value result = op.operand(i);
                    nodes.add(end(Role.OUTPUT, pending.outputs, i, result, List.of(operand(result, producers))));
                }
                continue;
            }
            nodes.add(node(op, producers));
            for (Value result : op.results()) producers.put(result, nodes.size() - 1);
        }
        return new Graph(pending.name, nodes);
    }

    /** As nodes, these would crowd the graph, and take the bytes of the layers that they serve. */
    private boolean onlyUnpacks(Operation op) {
        return (op.is(TflQuantization.DEQUANTIZE) || op.is(TflQuantization.DENSIFY))
                && stored(op.operand(0)).constant() != null
                && !op.isUnused()
                && device.refusal(op) == null;
    }

    private Value stored(Value value) {
        return packed.getOrDefault(value, value);
    }

    private Node end(Role role, List<String> names, int index, Value value, List<Structure.Operand> operands) {
        String name = index < names.size() ? names.get(index) : Integer.toString(index);
        String kind = role.name().toLowerCase(Locale.ROOT);
        long bytes = constants.take(stored(value));
        return new Node(
                role, kind, name, operands, List.of(spell(value)), Map.of(), bytes, 0, "", "", List.of(), List.of());
    }

    private Node node(Operation op, Map<Value, Integer> producers) {
        String kind = op.is(Tfl.CUSTOM) ? op.get(Tfl.CUSTOM_CODE) : Selector.kindOf(op);
        String name = op.location().name();
        List<Value> read = new ArrayList<>(op.operands());
        long bytes = 0;
        for (Value operand : read) bytes += constants.take(stored(operand));
        if (!op.regions().isEmpty())
            for (Value captured : op.captures()) if (stored(captured).constant() == null) read.add(captured);
        read.removeIf(Value::isNone);
        List<Integer> regions = new ArrayList<>();
        for (Region region : op.regions()) {
            for (Block block : region.blocks()) {
                String title = regionName(kind, regions.size()) + " of " + (name.isEmpty() ? kind : name);
                regions.add(blocks.size());
                blocks.add(new Pending(title, block, List.of(), List.of()));
            }
        }
        Map<String, String> attributes = new TreeMap<>();
        op.attributes().toMap().forEach((key, value) -> attributes.put(key, spell(value)));
        attributes.remove(TfliteReader.ORIGIN.name());
        // A recurrent layer's activation is part of its cell, and was never an op.
        String activation = op.operands().stream().anyMatch(ModuleGraphs::isState)
                ? "NONE"
                : attributes.getOrDefault("fused_activation_function", "NONE");
        return new Node(
                Role.OP,
                kind,
                name,
                read.stream().map(value -> operand(value, producers)).toList(),
                op.results().stream().map(ModuleGraphs::spell).toList(),
                attributes,
                bytes,
                MultiplyAdds.of(op),
                activation.equals("NONE") ? "" : activation.toLowerCase(Locale.ROOT),
                Objects.requireNonNullElse(device.refusal(op), ""),
                partsOf(op),
                regions);
    }

    private static String regionName(String kind, int index) {
        return switch (kind) {
            case "while" -> index == 0 ? "condition" : "body";
            case "if" -> index == 0 ? "then" : "else";
            case "case" -> "branch " + index;
            default -> "region " + index;
        };
    }

    /** Beside ops of the source, one of {@code tfl} was put in by a pass. */
    private List<Structure.Part> partsOf(Operation op) {
        List<Lineage.Part> all = lineage.partsOf(op);
        List<Lineage.Part> foreign =
                all.stream().filter(part -> !Tfl.DIALECT.owns(part.def())).toList();
        return (foreign.isEmpty() ? all : foreign)
                .stream()
                        .map(part -> new Structure.Part(
                                part.def().shortName(), part.location().name()))
                        .toList();
    }

    private Structure.Operand operand(Value value, Map<Value, Integer> producers) {
        Value stored = stored(value);
        String otherwise = stored.constant() != null ? "constant" : isState(value) ? "state" : "from outside";
        return new Structure.Operand(
                spell(stored), producers.getOrDefault(value, -1), producers.containsKey(value) ? "" : otherwise);
    }

    private static boolean isState(Value value) {
        Operation producer = value.producer();
        return producer != null && producer.is(Tfl.STATE);
    }

    private static String spell(Value value) {
        return value.type() instanceof TensorType type
                ? TensorInfo.spell(type)
                : value.type().toString();
    }

    private static String spell(Attribute attribute) {
        String text = switch (attribute) {
            case Attribute.Unit _ -> "set";
            case Attribute.Bool flag -> Boolean.toString(flag.value());
            case Attribute.Int number -> Long.toString(number.value());
            case Attribute.Real number ->
                number.type() == DType.F64 ? Double.toString(number.value()) : Float.toString((float) number.value());
            case Attribute.OfType of -> of.type().toString();
            case Attribute.Symbol symbol -> "@" + symbol.name();
            case Attribute.Opaque opaque -> opaque.spelling();
            case Attribute.DenseArray array -> spell(array.values());
            case Attribute.Array array ->
                array.items().stream().map(ModuleGraphs::spell).toList().toString();
            case Tensor tensor when tensor.isSmall() && tensor.dtype() == DType.I64 -> Arrays.toString(tensor.longs());
            case Tensor tensor -> TensorInfo.spell(tensor.type());
            default -> attribute.toString().replaceFirst("^\"(\\w*)\"$", "$1");
        };
        return text.length() <= LONGEST_ATTRIBUTE ? text : text.substring(0, LONGEST_ATTRIBUTE) + "...";
    }
}
