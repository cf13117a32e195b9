package dev.rkshard.write.split;

import dev.rkshard.model.Cancellation;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges a member that never stands still, from many quick readings of source, piece and source again. A right piece
 * holds what the source has just held. It is never ahead, as it is when an increment in flight was both copied and applied.
 */
final class BusyMember {
    private static final int READINGS = 24;
    private static final Duration BETWEEN_READINGS = Duration.ofMillis(2);

    private final Member member;
    private final MemberReader reader;
    private @Nullable Double lastNumber;
    private MemberPair last;
    private int matches;
    private int calm;
    private int calmMatches;
    private boolean rose;
    private boolean fell;
    private boolean above;
    private boolean below;

    /** {@code earlier} is the source's value of a while ago, if that was a number. */
    BusyMember(Member member, @Nullable Double earlier, MemberReader reader) {
        this.member = member;
        this.reader = reader;
        this.lastNumber = earlier;
        this.last = new MemberPair(member, null, null);
    }

    static void follow(List<BusyMember> busy, MemberReader reader, Cancellation cancellation) {
        List<Member> members = busy.stream().map(one -> one.member).toList();
        for (int reading = 0; reading < READINGS && !members.isEmpty(); reading++) {
            List<@Nullable MemberValue> before = reader.inSource(members);
            List<MemberPair> pairs = reader.pairs(members);
            for (int i = 0; i < pairs.size(); i++) {
                busy.get(i).add(before.get(i), pairs.get(i));
            }
            cancellation.sleep(BETWEEN_READINGS);
        }
    }

    private void add(@Nullable MemberValue before, MemberPair pair) {
        last = pair;
        boolean match = reader.agree(pair) || reader.same(before, pair.piece());
        if (reader.same(before, pair.source())) {
            calm++;
            calmMatches += match ? 1 : 0;
        }
        Double first = numberOf(before);
        Double piece = numberOf(pair.piece());
        Double second = numberOf(pair.source());
        if (first != null && piece != null && second != null) {
            move(first);
            move(second);
            above |= piece > Math.max(first, second);
            below |= piece < Math.min(first, second);
            match |= piece > Math.min(first, second) && piece < Math.max(first, second);
        }
        matches += match ? 1 : 0;
    }

    private void move(double number) {
        rose |= lastNumber != null && number > lastNumber;
        fell |= lastNumber != null && number < lastNumber;
        lastNumber = number;
    }

    private static @Nullable Double numberOf(@Nullable MemberValue value) {
        return value == null ? null : value.number();
    }

    boolean pieceFollows() {
        boolean ahead = rose != fell && (rose ? above : below);
        return !ahead && (calm >= READINGS / 2 ? 2 * calmMatches > calm : matches > 0);
    }

    MemberPair last() {
        return last;
    }
}
