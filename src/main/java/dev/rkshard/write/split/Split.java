package dev.rkshard.write.split;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.plan.split.SplitPlan;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.RedisCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.Request;
import dev.rkshard.write.Operator;
import dev.rkshard.write.compare.Fingerprinter;
import dev.rkshard.write.compare.LastSeen;
import dev.rkshard.write.split.SplitState.Phase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/** A plan on the cluster that it was made for. The steps work through it. */
public final class Split implements AutoCloseable {
    private static final int MANY_MEMBERS = 10;

    /**
     * How a split treats the cluster.
     *
     * @param settle the longest that the application takes between its write to the source and its write to the piece
     * @param retryFor how long to wait for a failover or a slot migration
     */
    public record Settings(double maxLoadPercent, Duration settle, Duration retryFor) {}

    final Cluster cluster;
    final KeyClient client;
    final Duration settle;
    final LongConsumer progress;
    /** The planned key, then the companions that are collections. */
    final List<SplitKey> keys = new ArrayList<>();

    private final SplitPlan plan;
    private final List<LastSeen> baselines = new ArrayList<>();
    private final Operator operator;

    /** Refuses another cluster, and a source of another type. {@code progress} hears how many more members were compared. */
    public Split(Cluster cluster, SplitPlan plan, Settings settings, Operator operator, LongConsumer progress) {
        this.cluster = cluster;
        this.plan = plan;
        this.settle = settings.settle();
        this.operator = operator;
        this.progress = progress;
        this.client = KeyClient.forWriting(cluster, plan.db(), settings.maxLoadPercent(), settings.retryFor());
        for (SplitPlan.Companion planned : plan.allKeys()) {
            if (planned.type().isSplittable()) {
                keys.add(new SplitKey(planned, plan.routing(), hasFieldExpiry(planned), false));
            }
        }
        // A split that has begun identifies its cluster even after every node was replaced or restarted.
        if (Collections.disjoint(plan.nodeIds(), cluster.nodeIds()) && !hasBegunHere()) {
            throw Failure.usage("This plan was made for another cluster: none of its node ids is here."
                    + (cluster.topology().cluster() ? "" : " A standalone server gets a new id when it restarts."));
        }
        for (SplitKey key : keys) {
            String type = typeOf(key.source());
            if (!type.equals("none") && !type.equals(key.type().name())) {
                throw Failure.usage("The plan is for a " + key.type() + ", but " + key + " is a " + type + " now.");
            }
        }
        noteWhatIsLeftToTheApplication();
    }

    private boolean hasBegunHere() {
        Reply begun = client.call(keys.get(0).state(), ReadCommand.HMGET, "plan")
                .asList()
                .get(0);
        return begun.isNil() ? exists(keys.get(0).retired()) : begun.asText().equals(plan.id());
    }

    private boolean hasFieldExpiry(SplitPlan.Companion planned) {
        if (!planned.type().equals(KeyType.HASH)) {
            return false;
        }
        Reply reply = client.attempt(Request.on(planned.key(), ReadCommand.HPEXPIRETIME, "FIELDS", 1, ""))
                .reply();
        // Where the command is only denied, the first use fails, which beats dropping the expiries.
        return !reply.isError("ERR unknown command");
    }

    private void noteWhatIsLeftToTheApplication() {
        String names = plan.companions().stream()
                .filter(companion -> !companion.type().isSplittable())
                .map(companion -> companion.key().abbreviated() + " (a " + companion.type() + ")")
                .collect(Collectors.joining(", "));
        if (!names.isEmpty()) {
            operator.note("The application's job: " + names
                    + ". rkshard neither fills the pieces of these nor removes them.");
        }
    }

    /** Says what is about to be written, and returns only if that is agreed to. */
    void confirm(String action) {
        operator.confirm(action);
    }

    public void note(String message) {
        operator.note(message);
    }

    /** Returns false if the user has cancelled. */
    boolean sleep(Duration time) {
        return cluster.cancellation().sleep(time);
    }

    int db() {
        return plan.db();
    }

    public String planId() {
        return plan.id();
    }

    int indexOf(SplitKey key) {
        return keys.stream().map(SplitKey::state).toList().indexOf(key.state());
    }

    SplitState state(SplitKey key) {
        return SplitState.read(this, key);
    }

    List<SplitState> states() {
        return keys.stream().map(this::state).toList();
    }

    boolean exists(KeyName name) {
        return client.call(name, ReadCommand.EXISTS).asLong() > 0;
    }

    long ttl(KeyName name) {
        return client.call(name, ReadCommand.PTTL).asLong();
    }

    String typeOf(KeyName name) {
        return client.call(name, ReadCommand.TYPE).asText();
    }

    /** Runs one of the {@link Scripts}. */
    long eval(String script, List<KeyName> names, Object... arguments) {
        return client.call(Scripts.request(script, names, arguments)).asLong();
    }

    /** The same command for each key. */
    List<Reply> ask(List<KeyName> names, RedisCommand command, Object... rest) {
        return client.run(
                names.stream().map(name -> Request.on(name, command, rest)).toList());
    }

    /** How many members these hold together. */
    long length(SplitKey key, List<KeyName> names) {
        return ask(names, key.lengthCommand()).stream().mapToLong(Reply::asLong).sum();
    }

    Fingerprinter fingerprinter(SplitKey key) {
        return new Fingerprinter(plan.id() + " " + indexOf(key) + " ", key.type(), settle);
    }

    /** A baseline with nothing in it, for a comparison without a record. */
    LastSeen emptyBaseline(SplitKey key) {
        return baseline(key, 0, false);
    }

    /** It is closed with the split. */
    LastSeen baseline(SplitKey key, long expectedMembers, boolean recorded) {
        existingPieces(key);
        long members = Math.max(length(key, List.of(key.source())), length(key, key.pieces()));
        baselines.add(new LastSeen(fingerprinter(key), Math.max(members, expectedMembers), recorded));
        return baselines.get(baselines.size() - 1);
    }

    /** The pieces that exist. Refuses one of another type. */
    List<KeyName> existingPieces(SplitKey key) {
        List<Reply> types = ask(key.pieces(), ReadCommand.TYPE);
        List<KeyName> existing = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            String type = types.get(i).asText();
            if (type.equals(key.type().name())) {
                existing.add(key.piece(i));
            } else if (!type.equals("none")) {
                throw Failure.refused(key.piece(i).abbreviated() + " is a " + type + ", not a piece of the "
                        + key.type() + " " + key + ". Make a new plan, which avoids the names in use.");
            }
        }
        return existing;
    }

    /** Refuses once the source is retired or gone. A companion may be absent, since an empty collection is. */
    void requireSource() {
        for (SplitKey key : keys) {
            if (state(key).phase() == Phase.RETIRED) {
                throw Failure.refused(key + " is retired. Go on with split purge, or back with split abort.");
            }
        }
        if (!exists(plan.key())) {
            throw Failure.refused(keys.get(0) + " does not exist, so any pieces are all that there is of it.");
        }
    }

    /** A source that was evicted or expired comes back, nearly empty, with its next write. It is no truth to go by. */
    void requireSourceWhole(SplitKey key) {
        long inPieces = length(key, key.pieces());
        long inSource = length(key, List.of(key.source()));
        if (inPieces >= MANY_MEMBERS && inPieces > 2 * inSource) {
            throw Failure.refused(key + " has " + Units.count(inSource, "member") + " and its pieces "
                    + Units.count(inPieces) + ", so it may have been lost and written anew. The pieces were kept.");
        }
    }

    /** Returns a check that no piece has shrunk since now. One may be lost after its comparison, while a step waits or asks. */
    Runnable watchLengths(SplitKey key, String outcome) {
        List<Reply> before = ask(key.pieces(), key.lengthCommand());
        return () -> {
            List<Reply> now = ask(key.pieces(), key.lengthCommand());
            for (int i = 0; i < now.size(); i++) {
                if (2 * now.get(i).asLong() < before.get(i).asLong()) {
                    throw Failure.refused(outcome + " " + key.piece(i).abbreviated()
                            + " has just lost most of its members. Run this again to compare it.");
                }
            }
        };
    }

    /** What a step says first when the user has let it discard data. */
    static String discarding(long members) {
        return Units.count(members, "member") + (members == 1 ? " will lose its" : " will lose their") + " only copy.";
    }

    static String names(Collection<SplitKey> keys) {
        return keys.stream().map(SplitKey::toString).collect(Collectors.joining(", "));
    }

    @Override
    public void close() {
        client.close();
        baselines.forEach(LastSeen::close);
    }
}
