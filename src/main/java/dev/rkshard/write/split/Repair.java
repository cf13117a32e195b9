package dev.rkshard.write.split;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.rkshard.base.Failure;
import dev.rkshard.base.Units;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.redis.Reply;
import dev.rkshard.redis.Request;
import dev.rkshard.write.compare.ComparedMember;
import dev.rkshard.write.compare.LastSeen;
import dev.rkshard.write.compare.MemberPair;
import dev.rkshard.write.compare.MemberValue;
import dev.rkshard.write.compare.Side;
import dev.rkshard.write.split.SplitState.Phase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives one layout the other's value of a member, only if the application has not written it there since it was read. */
final class Repair {
    private static final int MOST_PASSES = 8;
    private static final int MEMBERS_PER_SCRIPT = 50;
    private static final int BYTES_PER_SCRIPT = 64 * 1024;

    /** Says whose value a member that differs is to get; null to leave it. */
    interface Rule {
        @Nullable
        Side winner(ComparedMember compared);
    }

    final Rule rule;

    private final Split split;
    private final SplitKey key;

    private final MemoryGuard memory;
    private final boolean trustsSource;
    private final SplitState state;
    private @Nullable PieceDigests digests;

    /** Counts also what the application got to first, and what was written although the reply was lost. */
    private long attempted;

    private long written;
    private long removed;

    /** Unless it {@code trustsSource}, it removes nothing from pieces that hold far more than the source. */
    Repair(Split split, SplitKey key, Rule rule, MemoryGuard memory, boolean trustsSource) {
        this.split = split;
        this.key = key;
        this.rule = rule;
        this.memory = memory;
        this.trustsSource = trustsSource;
        this.state = split.state(key);
    }

    /** For a copy, whose pieces now have these digests: keeps them current in the state, so that it can be resumed. */
    Repair notingWrites(PieceDigests start) {
        digests = start;
        return this;
    }

    /** Returns how many members were changed. */
    long apply(List<ComparedMember> members) {
        attempted += members.size();
        long before = written + removed;
        Map<Side, List<MemberPair>> byWinner = members.stream()
                .collect(groupingBy(one -> requireNonNull(rule.winner(one)), mapping(ComparedMember::pair, toList())));
        byWinner.forEach(this::apply);
        return written + removed - before;
    }

    private void apply(Side winner, List<MemberPair> pairs) {
        // Asked after the values were read: a source that is gone reads as empty, and must not empty the pieces.
        long ttl = split.ttl(key.source());
        if (ttl == Expiries.ABSENT && winner == Side.SOURCE) {
            throw Failure.refused(key + " does not exist, so its pieces were left as they are.");
        }
        // Noting the writes checks this too, and each round trip lets a busy member change again.
        if (digests == null && split.state(key).phase() != state.phase()) {
            throw SplitState.overtaken(key);
        }
        List<MemberPair> writes =
                pairs.stream().filter(pair -> pair.in(winner) != null).toList();
        if (writes.size() < pairs.size() && !trustsSource) {
            split.requireSourceWhole(key);
        }
        memory.requireRoomFor(writes, pair -> target(winner, pair));
        written += run(winner, writes, ttl);
        removed += run(
                winner, pairs.stream().filter(pair -> pair.in(winner) == null).toList(), ttl);
    }

    private KeyName target(Side winner, MemberPair pair) {
        return winner == Side.PIECE ? key.source() : key.piece(pair.member().piece());
    }

    private long run(Side winner, List<MemberPair> pairs, long ttl) {
        List<List<MemberPair>> scripts = new ArrayList<>();
        for (List<MemberPair> theirs :
                pairs.stream().collect(groupingBy(pair -> target(winner, pair))).values()) {
            for (int from = 0, to = 0; from < theirs.size(); from = to) {
                long bytes = 0;
                while (to < theirs.size() && to - from < MEMBERS_PER_SCRIPT && bytes < BYTES_PER_SCRIPT) {
                    bytes += theirs.get(to++).member().bytes();
                }
                scripts.add(theirs.subList(from, to));
            }
        }
        // The state is in another slot, so it first allows for a kill after any one of the scripts.
        PieceDigests noted = scripts.isEmpty() ? null : digests;
        if (noted != null) {
            state.advance(Phase.COPYING, "copying", noted.through(scripts, split.fingerprinter(key)));
        }
        List<Reply> changed = split.client.run(
                scripts.stream().map(script -> request(winner, script, ttl)).toList());
        if (noted != null) {
            state.advance(Phase.COPYING, "copying", noted.format());
        }
        return changed.stream().mapToLong(Reply::asLong).sum();
    }

    private Request request(Side winner, List<MemberPair> pairs, long ttl) {
        List<Object> arguments = new ArrayList<>(List.of(key.type(), Math.max(ttl, Expiries.NO_TTL)));
        for (MemberPair pair : pairs) {
            MemberValue wanted = pair.in(winner);
            arguments.add(pair.member().name());
            describe(pair.in(winner.other()), arguments);
            describe(wanted, arguments);
            arguments.add(wanted == null ? MemberValue.NO_EXPIRY : wanted.expiry());
        }
        return Scripts.request(Scripts.REPAIR, List.of(target(winner, pairs.get(0))), arguments.toArray());
    }

    private static void describe(@Nullable MemberValue value, List<Object> arguments) {
        arguments.add(value == null ? "0" : "1");
        arguments.add(value == null ? MemberValue.NOTHING : value.content());
    }

    /** Repeats passes until one finds nothing to do, and returns that one. {@code check} may refuse after each. */
    PassResult untilAgreed(LastSeen baseline, Consumer<PassResult> check) {
        for (int number = 1; number <= MOST_PASSES; number++) {
            attempted = 0;
            PassResult pass = PassResult.run(split, key, baseline, this, compared -> {});
            split.note("Pass " + number + " over " + key + ": " + Units.count(attempted, "member")
                    + " to write or remove" + (pass.wasDisturbed() ? ", and a master was lost." : "."));
            check.accept(pass);
            if (attempted == 0 && pass.differences() == 0 && !pass.wasDisturbed()) {
                return pass;
            }
        }
        throw Failure.refused(
                key + " and its pieces still drift apart after " + MOST_PASSES + " passes. Check that every "
                        + "writer writes to both layouts, the old key first and within --settle, then run this again.");
    }

    String summary(PassResult last) {
        return key + " and its pieces agree on " + Units.count(last.inSource, "member") + " (" + Units.count(written)
                + " written, " + Units.count(removed) + " removed).";
    }
}
