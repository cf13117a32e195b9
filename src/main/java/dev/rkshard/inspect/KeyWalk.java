package dev.rkshard.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.plan.KeyProfile;
import dev.rkshard.redis.Pacer;
import dev.rkshard.redis.Pager;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.ServerInfo;
import dev.rkshard.scan.KeySizer;
import dev.rkshard.scan.streams.StreamProbe;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One reading of one key, on one connection. */
final class KeyWalk {
    /** How far a short key may grow during its walk. */
    private static final int LEEWAY = 1000;

    private final Pacer pacer;
    private final Inspector.Request request;
    private final KeyName key;
    private final KeyType type;
    private final Cancellation cancellation;
    private final ElementTally tally;
    private final ServerInfo info;
    private final KeySizer sizer;
    private final List<String> notes = new ArrayList<>();
    private boolean unfetched;

    KeyWalk(Pacer pacer, Inspector.Request request, KeyType type, Cancellation cancellation) {
        this.pacer = pacer;
        this.request = request;
        this.key = request.key();
        this.type = type;
        this.cancellation = cancellation;
        tally = new ElementTally(request.top(), request.showNames());
        info = ServerInfo.read(pacer.connection());
        sizer = new KeySizer(pacer, info);
    }

    KeyProfile profile(boolean inCluster, LongConsumer onLength, LongConsumer onProgress) {
        // These two come first, since reading the length counts as a use on older servers.
        Long idle = pacer.call(ReadCommand.OBJECT_IDLETIME, key).longOrNull();
        Long lfu =
                idle != null ? null : pacer.call(ReadCommand.OBJECT_FREQ, key).longOrNull();
        Reply encodingReply = pacer.call(ReadCommand.OBJECT_ENCODING, key);
        String encoding = encodingReply.value() == null ? null : Printable.of(encodingReply.asText());
        Long ttl = pacer.call(ReadCommand.PTTL, key).longOrNull();
        Long length = length();
        KeySizer.Sized sized = sizer.measure(
                key, new KeySize(type, null, false, length, ttl == null || ttl < KeySize.NO_TTL ? null : ttl));
        // Before the walk, during which a stream's groups would move on.
        KeySize stream = type.equals(KeyType.STREAM) ? sizer.toReport(sized) : null;
        if (stream != null && stream.groups() == null) {
            notes.add("Its groups and pending entries are unknown. " + StreamProbe.REMEDY);
        }
        KeySizer.Walked walked = sizer.walked(sized);
        KeyProfile.Neighbours neighbours = inCluster ? SlotNeighbours.of(pacer, info, key, request.top()) : null;
        boolean walkable = type.isSplittable() || type.equals(KeyType.LIST) || type.equals(KeyType.STREAM);
        onLength.accept(requireNonNullElse(length, 0L));
        boolean complete = !walkable
                || walk(
                        stream != null ? sizer.streamPager(sized, stream) : sizer.pager(sized, Pager.Detail.MEMBERS),
                        walked,
                        length,
                        onProgress);
        if (type.isSplittable() && unfetched) {
            notes.add(KeyProfile.NEEDS_A_DUMP);
        }
        return new KeyProfile(
                1,
                key,
                request.db(),
                key.slot(),
                key.tag(),
                pacer.connection().address().toString(),
                complete,
                stream != null ? stream : info.fit(walked.size()),
                encoding,
                idle,
                lfu,
                walkable ? tally.contents() : null,
                neighbours,
                notes);
    }

    private @Nullable Long length() {
        ReadCommand command = ReadCommand.lengthOf(type);
        return command == null ? null : pacer.call(command, key).longOrNull();
    }

    /** Returns whether it came to the end. An interrupt ends it early, and what was read is still worth showing. */
    private boolean walk(Pager pager, KeySizer.Walked walked, @Nullable Long length, LongConsumer onProgress) {
        // A key that grows as fast as it is read would never end.
        long most = Math.min(request.mostElements(), length == null ? Long.MAX_VALUE : 2 * length + LEEWAY);
        try {
            while (pager.hasNext()) {
                if (tally.count() >= most) {
                    notes.add(
                            most == request.mostElements()
                                    ? "The walk stopped at --max-elements."
                                    : "The walk stopped: the key grows faster than it is read.");
                    return false;
                }
                for (Pager.Element element : pager.next()) {
                    add(element);
                    walked.add(element);
                }
                onProgress.accept(tally.count());
            }
            if (pager.whyStopped() != null) {
                unfetched = true;
                notes.add("The key was not read to the end. " + pager.whyStopped());
                return false;
            }
            if (length == null || tally.count() == length) {
                return true;
            }
            Long lengthAfter = length();
            boolean gone = lengthAfter == null || lengthAfter == 0;
            notes.add(
                    gone
                            ? "The key was emptied, removed or moved while it was read."
                            : "The key changed while it was read: its length went from " + Units.count(length) + " to "
                                    + Units.count(lengthAfter) + ".");
            return !gone;
        } catch (Failure e) {
            if (!cancellation.isCancelled()) {
                throw e;
            }
            notes.add("The walk was interrupted.");
            return false;
        }
    }

    private void add(Pager.Element element) {
        // A score takes eight bytes however it is written, so only a member's own length tells members apart.
        long valueLength = type.equals(KeyType.ZSET) ? 0 : element.valueLength();
        if (type.isSplittable()) {
            unfetched |= element.member() == null;
            tally.addNamed(element.member(), element.memberLength() + valueLength);
        } else {
            tally.addNext(element.member(), element.memberLength() + valueLength);
        }
    }
}
