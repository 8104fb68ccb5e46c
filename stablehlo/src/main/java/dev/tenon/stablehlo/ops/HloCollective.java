package dev.tenon.stablehlo.ops;

import static dev.tenon.stablehlo.ops.HloOps.op;
import static dev.tenon.stablehlo.ops.HloOps.pure;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.Trait;
import dev.tenon.stablehlo.semantics.Async;
import dev.tenon.stablehlo.semantics.Collective;

/** The ops that talk to other processes or to the host. They are read, checked and written, but not run or converted. */
public final class HloCollective {
    public static final OpDef ALL_GATHER =
            op("all_gather", "Joins the tensors of a group of processes.", Collective.ALL_GATHER);
    public static final OpDef ALL_REDUCE =
            op("all_reduce", "Combines the tensors of a group of processes.", Collective.REDUCE);
    public static final OpDef ALL_TO_ALL =
            op("all_to_all", "Exchanges parts among a group of processes.", Collective.ALL_TO_ALL);
    public static final OpDef ASYNC_DONE = op("async_done", "Waits for what async_start began.", Async.DONE);
    public static final OpDef ASYNC_START =
            op("async_start", "Begins a region without waiting for it.", Async.START, Trait.ISOLATED);
    public static final OpDef COLLECTIVE_BROADCAST =
            op("collective_broadcast", "Gives a group the tensors of one of its processes.", Collective.BROADCAST);
    public static final OpDef COLLECTIVE_PERMUTE =
            op("collective_permute", "Sends a tensor from sources to targets.", Collective.PERMUTE);
    public static final OpDef COLLECTIVE_REDUCE =
            op("collective_reduce", "Combines the tensors of a group in one of its processes.", Collective.REDUCE);
    public static final OpDef INFEED = op("infeed", "Reads tensors from the host.", Collective.RECEIVE);
    public static final OpDef OUTFEED = op("outfeed", "Writes tensors to the host.", Collective.SEND);
    public static final OpDef PARTITION_ID = pure("partition_id", "The partition of this process.", Collective.ID);
    public static final OpDef RECV = op("recv", "Receives tensors from a channel.", Collective.RECEIVE);
    public static final OpDef REDUCE_SCATTER =
            op("reduce_scatter", "all_reduce, of which each process keeps a part.", Collective.REDUCE_SCATTER);
    public static final OpDef REPLICA_ID = pure("replica_id", "The replica of this process.", Collective.ID);
    public static final OpDef SEND = op("send", "Sends tensors to a channel.", Collective.SEND);

    private HloCollective() {}

    /** Loads the class, which declares its ops. */
    static void declare() {}
}
