package dev.rkshard.model.survey;

/** When a shard's keys are read from a replica that is in step. */
public enum ReplicaUse {
    ALWAYS,
    IF_MASTER_IS_BUSY,
    NEVER;

    private static final double BUSY_PERCENT = 50;

    public boolean spares(double masterCpuPercent) {
        return this == ALWAYS || (this == IF_MASTER_IS_BUSY && masterCpuPercent > BUSY_PERCENT);
    }
}
