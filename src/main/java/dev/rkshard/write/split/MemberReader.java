package dev.rkshard.write.split;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.Pager;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.Request;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and compares the values of one collection's members. */
final class MemberReader {
    private static final int MEMBERS_PER_READ = 250;
    /** An application that gives both layouts the same TTL does so at two moments, on two clocks. */
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(2);

    private final KeyClient masters;
    private final SplitKey key;
    private final long expirySlackMillis;
    private final MessageDigest sha;
    private final byte[] salt;

    MemberReader(Split split, SplitKey key) {
        this.masters = split.masters();
        this.key = key;
        this.expirySlackMillis = split.settings().settle().plus(CLOCK_SLACK).toMillis();
        this.salt = (split.planId() + " " + split.indexOf(key) + " ").getBytes(UTF_8);
        try {
            this.sha = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The pieces first: whatever they hold then, the source held before it is read. */
    List<MemberPair> pairs(List<Member> members) {
        List<@Nullable MemberValue> pieces = inPieces(members);
        List<@Nullable MemberValue> source = inSource(members);
        return IntStream.range(0, members.size())
                .mapToObj(i -> new MemberPair(members.get(i), pieces.get(i), source.get(i)))
                .toList();
    }

    List<@Nullable MemberValue> inPieces(List<Member> members) {
        return read(members, member -> key.piece(member.piece()));
    }

    List<@Nullable MemberValue> inSource(List<Member> members) {
        List<@Nullable MemberValue> values = read(members, member -> key.source());
        for (int i = 0; i < members.size(); i++) {
            if (members.get(i).misplaced()) {
                values.set(i, null);
            }
        }
        return values;
    }

    private List<@Nullable MemberValue> read(List<Member> members, Function<Member, KeyName> holder) {
        Map<KeyName, List<Integer>> byKey = IntStream.range(0, members.size())
                .boxed()
                .collect(Collectors.groupingBy(i -> holder.apply(members.get(i))));
        List<Request> requests = new ArrayList<>();
        List<List<Integer>> groups = new ArrayList<>();
        byKey.forEach((name, indexes) -> {
            for (int from = 0; from < indexes.size(); from += MEMBERS_PER_READ) {
                List<Integer> group = indexes.subList(from, Math.min(indexes.size(), from + MEMBERS_PER_READ));
                List<KeyName> names =
                        group.stream().map(i -> members.get(i).name()).toList();
                groups.add(group);
                requests.add(Request.on(name, readCommand(), names.toArray()));
                if (key.fieldExpiry()) {
                    Stream<Object> fields = Stream.concat(Stream.<Object>of("FIELDS", names.size()), names.stream());
                    requests.add(Request.on(name, ReadCommand.HPEXPIRETIME, fields.toArray()));
                }
            }
        });
        Iterator<Reply> replies = masters.run(requests).iterator();
        List<@Nullable MemberValue> values = new ArrayList<>();
        members.forEach(unused -> values.add(null));
        for (List<Integer> group : groups) {
            List<Reply> contents = replies.next().asList();
            List<Reply> expiries = key.fieldExpiry() ? replies.next().asList() : List.of();
            for (int i = 0; i < group.size(); i++) {
                values.set(
                        group.get(i),
                        value(
                                contents.get(i),
                                i < expiries.size() ? expiries.get(i).asLong() : MemberValue.NO_EXPIRY));
            }
        }
        return values;
    }

    private ReadCommand readCommand() {
        return key.type().equals(KeyType.HASH)
                ? ReadCommand.HMGET
                : key.type().equals(KeyType.SET) ? ReadCommand.SMISMEMBER : ReadCommand.ZMSCORE;
    }

    private @Nullable MemberValue value(Reply content, long expiry) {
        if (key.type().equals(KeyType.SET)) {
            return content.asLong() == 0 ? null : new MemberValue(MemberValue.NOTHING, MemberValue.NO_EXPIRY);
        }
        // Below NO_EXPIRY, the field went between the two reads.
        return content.isNil() || expiry < MemberValue.NO_EXPIRY
                ? null
                : new MemberValue(KeyName.of(content.asBytes()), expiry);
    }

    boolean agree(MemberPair pair) {
        return same(pair.piece(), pair.source());
    }

    boolean same(@Nullable MemberValue a, @Nullable MemberValue b) {
        if (a == null || b == null) {
            return a == null && b == null;
        }
        return a.canonical(key.type()).equals(b.canonical(key.type()))
                && (a.expiry() == MemberValue.NO_EXPIRY) == (b.expiry() == MemberValue.NO_EXPIRY)
                && Math.abs(a.expiry() - b.expiry()) <= expirySlackMillis;
    }

    /** The digest of one piece as it is now, as a {@link Pass} gives it. */
    String digest(int piece) {
        AtomicLong digest = new AtomicLong();
        list(key.piece(piece), name -> piece, members -> {
            List<@Nullable MemberValue> held = inPieces(members);
            for (int i = 0; i < members.size(); i++) {
                digest.addAndGet(
                        held.get(i) == null ? 0 : fingerprint(members.get(i).name(), held.get(i)));
            }
        });
        return Long.toHexString(digest.get());
    }

    /** Hands over the members of the old key or of a piece in batches, some perhaps twice. */
    void list(KeyName collection, ToIntFunction<KeyName> pieceOf, Consumer<List<Member>> batches) {
        Pager.inBatches(
                masters,
                collection,
                key.type(),
                elements -> batches.accept(elements.stream()
                        .map(element -> {
                            KeyName name = requireNonNull(element.member());
                            return member(
                                    name, pieceOf.applyAsInt(name), element.memberLength() + element.valueLength());
                        })
                        .toList()));
    }

    Member member(KeyName name, int piece, long bytes) {
        boolean misplaced = key.route(name) != piece;
        return new Member(name, piece, misplaced, bytes, fingerprint(name, null) + (misplaced ? piece + 1 : 0));
    }

    /** Each layout's fingerprint has its own exact expiry in it, so that a renewal counts as a write. */
    Note note(MemberPair pair) {
        int source = shortPrint(pair.member(), pair.source());
        return Note.of(
                source, Objects.equals(pair.source(), pair.piece()) ? source : shortPrint(pair.member(), pair.piece()));
    }

    private int shortPrint(Member member, @Nullable MemberValue value) {
        return value == null ? 0 : Note.print(fingerprint(member.name(), value), value.expiry());
    }

    /** Stands for the member with this value, without an expiry, which differs a little between the layouts. */
    long fingerprint(KeyName member, @Nullable MemberValue value) {
        sha.update(salt);
        sha.update(ByteBuffer.allocate(Integer.BYTES + 1)
                .putInt(member.length())
                .put((byte) (value == null ? 0 : value.expiry() == MemberValue.NO_EXPIRY ? 1 : 2))
                .array());
        sha.update(member.bytes());
        return ByteBuffer.wrap(sha.digest((value == null ? MemberValue.NOTHING : value.canonical(key.type())).bytes()))
                .getLong();
    }
}
