package dev.rkshard.inspect;

import dev.rkshard.base.Failure;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.plan.KeyProfile;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.KeyClient;
import java.util.concurrent.atomic.AtomicLong;

/** Finds the master that has a key, and has it walked there. */
public final class Inspector {

    /**
     * What to inspect, and how.
     *
     * @param top how many of the largest members and neighbours to list
     * @param mostElements where to stop walking
     */
    public record Request(KeyName key, int db, boolean showNames, int top, long mostElements, double maxLoadPercent) {}

    private final Cluster cluster;
    private final Request request;
    private final AtomicLong walked = new AtomicLong();
    private final AtomicLong length = new AtomicLong();

    public Inspector(Cluster cluster, Request request) {
        this.cluster = cluster;
        this.request = request;
    }

    /** For a progress line, from any thread. */
    public long walked() {
        return walked.get();
    }

    public long length() {
        return length.get();
    }

    public KeyProfile inspect() {
        try (KeyClient client = KeyClient.forReading(cluster, request.db(), request.maxLoadPercent())) {
            return client.readAt(request.key(), (pacer, type) -> {
                if (type.name().equals("none")) {
                    throw Failure.usage("There is no key " + request.key().abbreviated() + " in database "
                            + request.db() + " on " + pacer.connection().address() + ".");
                }
                return new KeyWalk(pacer, request, type, cluster.cancellation())
                        .profile(cluster.topology().cluster(), length::set, walked::set);
            });
        }
    }
}
