package dev.rkshard.inspect;

import static java.util.Objects.requireNonNull;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.library.Library;
import dev.rkshard.model.cluster.Topology;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.plan.split.KeySource;
import dev.rkshard.plan.split.SourceKey;
import dev.rkshard.redis.Cluster;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.Pager;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.Request;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.KeySizer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys of one database of a running cluster, read within the load limit. */
public final class LiveKeys implements KeySource, AutoCloseable {
    private final KeyClient client;
    private final OwnerLookup owners;
    private final int db;
    private final Map<KeyName, KeySizer.Sized> sizes = new HashMap<>();
    private final AtomicLong walked = new AtomicLong();

    public LiveKeys(Cluster cluster, int db, double maxLoadPercent, List<Library> libraries) {
        this.owners = new OwnerLookup(cluster, libraries, maxLoadPercent);
        this.client = KeyClient.forReading(cluster, db, maxLoadPercent);
        this.db = db;
    }

    /** The key's type, length and size; its traffic is left unknown. */
    public SourceKey describe(KeyName key) {
        return client.readAt(key, (pacer, type) -> {
            if (type.name().equals("none")) {
                throw Failure.usage(
                        "There is no key " + key.abbreviated() + (db == 0 ? "" : " in database " + db) + ".");
            }
            ReadCommand length = ReadCommand.lengthOf(type);
            Long elements = length == null
                    ? null
                    : pacer.connection()
                            .checked(key, length, pacer.connection().call(length, key))
                            .longOrNull();
            KeySizer sizer = sizer(pacer);
            KeySizer.Sized sized = sizer.measure(key, new KeySize(type, null, false, elements, null));
            sizes.put(key, sized);
            return new SourceKey(key, type, sizer.toReport(sized), null, null);
        });
    }

    @Override
    public <T extends Sink> T walk(SourceKey key, Supplier<T> sinks) {
        long before = walked.get();
        return client.readAt(key.key(), (pacer, type) -> {
            walked.set(before);
            T sink = sinks.get();
            Pager pager = sizer(pacer)
                    .pager(
                            requireNonNull(sizes.get(key.key())),
                            sink.wantsValues() ? Pager.Detail.EVERYTHING : Pager.Detail.MEMBERS);
            while (pager.hasNext()) {
                List<Pager.Element> page = pager.next();
                for (Pager.Element element : page) {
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
        // The minimal ACL has TYPE, and not EXISTS.
        List<Reply> types = client.run(
                names.stream().map(name -> Request.on(name, ReadCommand.TYPE)).toList());
        return IntStream.range(0, names.size())
                .filter(i -> !types.get(i).asText().equals("none"))
                .mapToObj(names::get)
                .collect(Collectors.toSet());
    }

    @Override
    public @Nullable Owner ownerOf(SourceKey key) {
        // Each open connection costs a full node keys.
        close();
        return owners.ownerOf(new KeyId(db, key.key()), key.type());
    }

    /** What each master says of itself. */
    public ShardStats.Server server(Topology.Shard shard) {
        return client.info(shard.master().address()).server(shard.master().id());
    }

    /** How many members have been read; safe from any thread. */
    public long walked() {
        return walked.get();
    }

    private static KeySizer sizer(Pacer pacer) {
        return new KeySizer(pacer, ServerInfo.read(pacer.connection()));
    }

    /** Closes the connections. The next use opens new ones. */
    @Override
    public void close() {
        client.close();
    }
}
