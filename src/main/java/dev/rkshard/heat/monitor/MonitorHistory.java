package dev.rkshard.heat.monitor;

import dev.rkshard.heat.source.InfoDelta;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.model.survey.LargestValue;
import org.jspecify.annotations.Nullable;

/** What is known of a node beyond one window, and bears on whether MONITOR is safe there. */
public final class MonitorHistory {
    final RecentActivity recent = new RecentActivity();

    /** What a walk of its keys found, if there was one. */
    @Nullable
    LargestValue largest;

    /** Why MONITOR must not be used on it again. */
    @Nullable
    String stopped;

    private boolean wasReplica;

    public void add(NodeWindow window, InfoDelta period) {
        recent.add(Activity.of(period, window.setup.commands(), !window.isMaster()));
    }

    /** The node has not been watched for a while. */
    public void interrupt() {
        recent.clear();
    }

    /** Its shard has been walked since the last window. */
    public void walked(LargestValue found) {
        largest = found;
        interrupt();
    }

    /** A node that changed its role may well allow what it refused. */
    void noteRole(boolean replica) {
        stopped = replica == wasReplica ? stopped : null;
        wasReplica = replica;
    }

    /** Whether it is too busy to wait for a walk. */
    public boolean isUrgent() {
        return recent.loadLevel(false, 0).isUrgent();
    }

    /** Whether a walk has shown that it holds no large value. */
    public boolean isClearedByWalk() {
        return largest != null && largest.possible() < MonitorHazards.LARGE_BYTES;
    }
}
