package dev.tenon.ir;

import java.util.ArrayList;
import java.util.List;

/** An op that is being put together. */
public final class Draft {
    private final Builder builder;
    private final OpDef def;
    private final List<Input> operands;
    private final List<Block> regions = new ArrayList<>(0);
    private Attributes attributes = Attributes.EMPTY;
    private List<Type> declared = List.of();

    Draft(Builder builder, OpDef def, List<? extends Input> operands) {
        this.builder = builder;
        this.def = def;
        this.operands = new ArrayList<>(operands);
    }

    public <T> Draft set(Attr<T> attr, T value) {
        attributes = attributes.with(attr, value);
        return this;
    }

    /** Takes these attributes in place of any set so far. */
    public Draft attributes(Attributes all) {
        attributes = all;
        return this;
    }

    public Draft set(Operand operand, Input value) {
        return setOperand(operand.index(), value);
    }

    public Draft setOperand(int index, Input value) {
        operands.set(index, value);
        return this;
    }

    /** States what is known of the result types beyond what can be inferred. */
    public Draft types(List<? extends Type> types) {
        declared = List.copyOf(types);
        return this;
    }

    public Draft type(Type type) {
        return types(List.of(type));
    }

    /** States the element type of the only result, for an op such as a cast. */
    public Draft element(ElementType element) {
        return type(TensorType.unranked(element));
    }

    /** Adds a region of one block. An op with regions needs its {@link #types}. */
    public Draft region(Block block) {
        regions.add(block);
        return this;
    }

    /** Inserts the op, even if it is constant. */
    public Operation build() {
        if (regions.isEmpty())
            return insert(Inference.of(def, attributes, operands, declared).results());
        Operation op = insert(declared);
        for (Block block : regions) op.addRegion().add(block);
        Inference.of(op).refine(op);
        return op;
    }

    /** The results: constants if the op folds, else those of the inserted op. */
    public List<Value> values() {
        if (!regions.isEmpty()) return build().results();
        Inference inferred = Inference.of(def, attributes, operands, declared);
        List<Tensor> folded = Folding.fold(inferred);
        if (folded == null) return insert(inferred.results()).results();
        List<Value> constants = new ArrayList<>();
        for (Tensor tensor : folded) constants.add(builder.constant(tensor));
        return constants;
    }

    public Value value() {
        return values().getFirst();
    }

    /** The first result, for operands that are all constant. No op is inserted. */
    public Tensor evaluate() {
        List<Input> constants = new ArrayList<>();
        for (Input operand : operands) {
            Tensor constant = operand instanceof Value value ? value.constant() : null;
            constants.add(constant != null ? constant : operand);
        }
        return Folding.evaluate(Inference.of(def, attributes, constants, declared))
                .getFirst();
    }

    private Operation insert(List<Type> types) {
        List<Value> values = new ArrayList<>(operands.size());
        for (Input operand : operands) values.add(builder.valueOf(operand));
        return builder.insert(new Operation(def, builder.location(), values, types, attributes));
    }
}
