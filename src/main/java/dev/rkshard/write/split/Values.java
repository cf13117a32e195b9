package dev.rkshard.write.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rkshard.model.KeyName;
import dev.rkshard.model.KeyType;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and compares the values of one collection's members. */
final class Values {
    private static final int MEMBERS_PER_READ = 250;
    /** An application that gives both layouts the same TTL does so at two moments, on two clocks. */
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(2);

    private final Masters masters;
    private final SplitKey key;
    private final long expirySlackMillis;
    private final java.security.MessageDigest sha;
    private final byte[] salt;

    Values(Split split, SplitKey key) {
        this.masters = split.masters();
        this.key = key;
        this.expirySlackMillis = split.settings().settle().plus(CLOCK_SLACK).toMillis();
        this.salt = (split.planId() + " " + split.keys().indexOf(key) + " ").getBytes(UTF_8);
        try {
            this.sha = java.security.MessageDigest.getInstance("SHA-256");
        } catch (java.security.NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The pieces first: whatever they hold then, the source held before it is read. */
    List<Look> look(List<Spot> spots) {
        List<@Nullable Value> pieces = inPieces(spots);
        List<@Nullable Value> source = inSource(spots);
        return IntStream.range(0, spots.size())
                .mapToObj(i -> new Look(spots.get(i), pieces.get(i), source.get(i)))
                .toList();
    }

    List<@Nullable Value> inPieces(List<Spot> spots) {
        return read(spots, spot -> key.piece(spot.piece()));
    }

    List<@Nullable Value> inSource(List<Spot> spots) {
        List<@Nullable Value> values = read(spots, spot -> key.source());
        for (int i = 0; i < spots.size(); i++) {
            if (spots.get(i).misplaced()) {
                values.set(i, null);
            }
        }
        return values;
    }

    private List<@Nullable Value> read(List<Spot> spots, Function<Spot, KeyName> holder) {
        Map<KeyName, List<Integer>> byKey = IntStream.range(0, spots.size())
                .boxed()
                .collect(Collectors.groupingBy(i -> holder.apply(spots.get(i))));
        List<Request> requests = new ArrayList<>();
        List<List<Integer>> groups = new ArrayList<>();
        byKey.forEach((name, indexes) -> {
            for (int from = 0; from < indexes.size(); from += MEMBERS_PER_READ) {
                List<Integer> group = indexes.subList(from, Math.min(indexes.size(), from + MEMBERS_PER_READ));
                List<KeyName> members =
                        group.stream().map(i -> spots.get(i).member()).toList();
                groups.add(group);
                requests.add(Request.on(name, readCommand(), members.toArray()));
                if (key.fieldExpiry()) {
                    Stream<Object> fields =
                            Stream.concat(Stream.<Object>of("FIELDS", members.size()), members.stream());
                    requests.add(Request.on(name, ReadCommand.HPEXPIRETIME, fields.toArray()));
                }
            }
        });
        Iterator<Reply> replies = masters.run(requests).iterator();
        List<@Nullable Value> values = new ArrayList<>();
        spots.forEach(unused -> values.add(null));
        for (List<Integer> group : groups) {
            List<Reply> contents = replies.next().asList();
            List<Reply> expiries = key.fieldExpiry() ? replies.next().asList() : List.of();
            for (int i = 0; i < group.size(); i++) {
                values.set(
                        group.get(i),
                        value(
                                contents.get(i),
                                i < expiries.size() ? expiries.get(i).asLong() : Value.NO_EXPIRY));
            }
        }
        return values;
    }

    private ReadCommand readCommand() {
        return key.type().equals(KeyType.HASH)
                ? ReadCommand.HMGET
                : key.type().equals(KeyType.SET) ? ReadCommand.SMISMEMBER : ReadCommand.ZMSCORE;
    }

    private @Nullable Value value(Reply content, long expiry) {
        if (key.type().equals(KeyType.SET)) {
            return content.asLong() == 0 ? null : new Value(Value.NOTHING, Value.NO_EXPIRY);
        }
        // Below NO_EXPIRY, the field went between the two reads.
        return content.isNil() || expiry < Value.NO_EXPIRY ? null : new Value(KeyName.of(content.asBytes()), expiry);
    }

    boolean agree(Look look) {
        return same(look.piece(), look.source());
    }

    boolean same(@Nullable Value a, @Nullable Value b) {
        if (a == null || b == null) {
            return a == null && b == null;
        }
        return a.canonical(key.type()).equals(b.canonical(key.type()))
                && (a.expiry() == Value.NO_EXPIRY) == (b.expiry() == Value.NO_EXPIRY)
                && Math.abs(a.expiry() - b.expiry()) <= expirySlackMillis;
    }

    /** Stands for the member with this value, without an expiry, which differs a little between the layouts. */
    long fingerprint(KeyName member, @Nullable Value value) {
        sha.update(salt);
        sha.update(ByteBuffer.allocate(Integer.BYTES + 1)
                .putInt(member.length())
                .put((byte) (value == null ? 0 : value.expiry() == Value.NO_EXPIRY ? 1 : 2))
                .array());
        sha.update(member.bytes());
        return ByteBuffer.wrap(sha.digest((value == null ? Value.NOTHING : value.canonical(key.type())).bytes()))
                .getLong();
    }
}
