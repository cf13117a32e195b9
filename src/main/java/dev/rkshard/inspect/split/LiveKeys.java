package dev.rkshard.inspect.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.plan.split.KeySource;
import dev.rkshard.plan.split.SourceKey;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.ElementPager;
import dev.rkshard.redis.NoTouch;
import dev.rkshard.redis.NodeConnection;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.KeySizer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The keys of one database of a running cluster, read within the load limit. */
public final class LiveKeys implements KeySource, AutoCloseable {
    private static final int ATTEMPTS = 10;
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(500);
    private static final int NAMES_PER_BATCH = 200;

    private final Cluster cluster;
    private final int db;
    private final double maxLoadPercent;
    private final Map<Address, Pacer> pacers = new HashMap<>();
    private final Map<KeyName, KeySizer.Sized> sizes = new HashMap<>();
    private final AtomicLong walked = new AtomicLong();

    public LiveKeys(Cluster cluster, int db, double maxLoadPercent) {
        this.cluster = cluster;
        this.db = db;
        this.maxLoadPercent = maxLoadPercent;
    }

    /** The key's type, length and size; its traffic is left unknown. */
    public SourceKey describe(KeyName key) {
        return retrying(() -> {
            NodeConnection node = pacerOf(key).connection();
            KeyType type = new KeyType(Printable.of(answer(node, ReadCommand.TYPE, node.call(ReadCommand.TYPE, key))
                    .asText()));
            if (type.name().equals("none")) {
                throw Failure.usage(
                        "There is no key " + key.abbreviated() + (db == 0 ? "" : " in database " + db) + ".");
            }
            ReadCommand length = ReadCommand.lengthOf(type);
            Long elements = length == null
                    ? null
                    : answer(node, length, node.call(length, key)).longOrNull();
            KeySizer.Sized sized = sizerOf(key).measure(key, new KeySize(type, null, false, elements, null));
            sizes.put(key, sized);
            return new SourceKey(key, type, sized.size(), null);
        });
    }

    @Override
    public <T extends Sink> T walk(SourceKey key, Supplier<T> sinks) {
        long before = walked.get();
        return retrying(() -> {
            walked.set(before);
            T sink = sinks.get();
            ElementPager pager = sizerOf(key.key())
                    .pager(
                            requireNonNull(sizes.get(key.key())),
                            sink.wantsValues() ? ElementPager.Detail.EVERYTHING : ElementPager.Detail.MEMBERS);
            while (pager.hasNext()) {
                List<ElementPager.Element> page = pager.next();
                for (ElementPager.Element element : page) {
                    if (element.member() == null) {
                        throw unreadable(
                                key,
                                "One takes " + Units.bytes(element.memberLength()) + ", which is too much to fetch.");
                    }
                    sink.member(element.member(), element.valueLength(), element.value());
                }
                walked.addAndGet(page.size());
            }
            if (pager.whyStopped() != null) {
                throw unreadable(key, pager.whyStopped());
            }
            return sink;
        });
    }

    private static Failure unreadable(SourceKey key, String why) {
        return Failure.access("The members of " + key.key().abbreviated() + " cannot be read safely. " + why
                + " Plan from a dump instead, with --rdb and --nodes.");
    }

    @Override
    public Set<KeyName> existing(List<KeyName> names) {
        return retrying(() -> {
            Set<KeyName> found = new HashSet<>();
            names.stream().collect(Collectors.groupingBy(this::pacerOf)).forEach((pacer, theirs) -> {
                for (int from = 0; from < theirs.size(); from += NAMES_PER_BATCH) {
                    List<KeyName> batch = theirs.subList(from, Math.min(theirs.size(), from + NAMES_PER_BATCH));
                    batch.forEach(name -> pacer.connection().send(ReadCommand.EXISTS, name));
                    List<Reply> replies = pacer.exchange(batch.size());
                    for (int i = 0; i < batch.size(); i++) {
                        // A name in a slot on the move may exist on the other side.
                        if (replies.get(i).isError("ASK ")
                                || answer(pacer.connection(), ReadCommand.EXISTS, replies.get(i))
                                                .asLong()
                                        > 0) {
                            found.add(batch.get(i));
                        }
                    }
                }
            });
            return found;
        });
    }

    /** What each master says of itself. */
    public ShardStats.Server server(Topology.Shard shard) {
        return retrying(() -> ServerInfo.read(pacerOf(shard.master().address()).connection())
                .server(shard.master().id()));
    }

    /** How many members have been read; safe from any thread. */
    public long walked() {
        return walked.get();
    }

    private static Reply answer(NodeConnection node, ReadCommand command, Reply reply) {
        if (reply.isRedirect()) {
            throw new NodeFailure(
                    "A slot is moving away from " + node.address() + ". Plan again when it has arrived.", true, null);
        }
        if (reply.isError()) {
            throw NodeFailure.refusal(node.address(), command, reply);
        }
        return reply;
    }

    private KeySizer sizerOf(KeyName key) {
        Pacer pacer = pacerOf(key);
        return new KeySizer(pacer, ServerInfo.read(pacer.connection()));
    }

    private Pacer pacerOf(KeyName key) {
        Topology.Shard owner = cluster.topology().ownerOf(key.slot());
        if (owner == null) {
            throw Failure.access("No master owns slot " + key.slot() + ", the slot of " + key.abbreviated() + ".");
        }
        return pacerOf(owner.master().address());
    }

    private Pacer pacerOf(Address master) {
        return pacers.computeIfAbsent(master, address -> {
            NodeConnection connection = cluster.open(address);
            if (db != 0) {
                connection.require(ReadCommand.SELECT, db);
            }
            NoTouch.forReading(connection);
            return new Pacer(connection, maxLoadPercent, cluster.cancellation());
        });
    }

    private <T> T retrying(Supplier<T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return work.get();
            } catch (NodeFailure e) {
                if (!e.mayPass() || attempt == ATTEMPTS) {
                    throw e;
                }
                close();
                cluster.cancellation().sleep(BETWEEN_ATTEMPTS);
                cluster.refresh(null);
            }
        }
    }

    /** Closes the connections. The next use opens new ones. */
    @Override
    public void close() {
        pacers.values().forEach(pacer -> pacer.connection().close());
        pacers.clear();
    }
}
