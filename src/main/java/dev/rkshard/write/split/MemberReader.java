package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.redis.KeyClient;
import dev.rkshard.redis.Pager;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.Request;
import dev.rkshard.write.compare.Fingerprinter;
import dev.rkshard.write.compare.Member;
import dev.rkshard.write.compare.MemberPair;
import dev.rkshard.write.compare.MemberValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the members of one collection, and their values in both layouts. */
final class MemberReader {
    private static final int MEMBERS_PER_READ = 250;

    private final KeyClient client;
    private final SplitKey key;
    private final Fingerprinter prints;

    MemberReader(Split split, SplitKey key) {
        this.client = split.client;
        this.key = key;
        this.prints = split.fingerprinter(key);
    }

    /** The pieces first: whatever they hold then, the source held before it is read. */
    List<MemberPair> pairs(List<Member> members) {
        List<@Nullable MemberValue> pieces = inPieces(members);
        List<@Nullable MemberValue> source = inSource(members);
        return IntStream.range(0, members.size())
                .mapToObj(i -> new MemberPair(members.get(i), pieces.get(i), source.get(i)))
                .toList();
    }

    private List<@Nullable MemberValue> inPieces(List<Member> members) {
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
        Iterator<Reply> replies = client.run(requests).iterator();
        List<@Nullable MemberValue> values = new ArrayList<>(Collections.nCopies(members.size(), null));
        for (List<Integer> group : groups) {
            List<Reply> contents = replies.next().asList();
            List<Reply> expiries = key.fieldExpiry() ? replies.next().asList() : List.of();
            for (int i = 0; i < group.size(); i++) {
                long expiry = i < expiries.size() ? expiries.get(i).asLong() : MemberValue.NO_EXPIRY;
                values.set(group.get(i), value(contents.get(i), expiry));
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

    /** The digest of one piece as it is now, as a {@link PassResult} gives it. */
    String digest(int piece) {
        AtomicLong digest = new AtomicLong();
        list(key.piece(piece), name -> piece, members -> {
            List<@Nullable MemberValue> held = inPieces(members);
            for (int i = 0; i < members.size(); i++) {
                digest.addAndGet(prints.inDigest(members.get(i), held.get(i)));
            }
        });
        return Long.toHexString(digest.get());
    }

    /** Hands over the members of the old key or of a piece in batches, some perhaps twice. */
    void list(KeyName collection, ToIntFunction<KeyName> pieceOf, Consumer<List<Member>> batches) {
        Pager.inBatches(client, collection, key.type(), elements -> batches.accept(members(elements, pieceOf)));
    }

    private List<Member> members(List<Pager.Element> elements, ToIntFunction<KeyName> pieceOf) {
        List<Member> members = new ArrayList<>();
        for (Pager.Element element : elements) {
            KeyName name = requireNonNull(element.member());
            int piece = pieceOf.applyAsInt(name);
            boolean misplaced = key.route(name) != piece;
            long id = prints.fingerprint(name, null) + (misplaced ? piece + 1 : 0);
            members.add(new Member(name, piece, misplaced, element.memberLength() + element.valueLength(), id));
        }
        return members;
    }
}
