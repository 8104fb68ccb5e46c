package dev.tenon.ir;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The blocks nested in an op. */
public final class Region {
    private final Operation parent;
    private final List<Block> blocks = new ArrayList<>(1);

    Region(Operation parent) {
        this.parent = parent;
    }

    public Operation parent() {
        return parent;
    }

    public List<Block> blocks() {
        return Collections.unmodifiableList(blocks);
    }

    public Block addBlock() {
        return add(new Block());
    }

    /** Adopts a block, taking it out of the region that it was in. */
    public Block add(Block block) {
        if (block.region != null) block.region.blocks.remove(block);
        block.region = this;
        blocks.add(block);
        return block;
    }

    /** The first block, which is the only one in most regions. */
    public Block entry() {
        if (blocks.isEmpty()) throw new InvalidOpException("a region is empty");
        return blocks.getFirst();
    }
}
