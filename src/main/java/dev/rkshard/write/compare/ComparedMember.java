package dev.rkshard.write.compare;

/** One member as it is, as it was last noted, and what that means. */
public record ComparedMember(MemberPair pair, boolean equal, RecordEntry before, RecordEntry now) {
    public MemberStatus status() {
        return now.status();
    }

    public boolean changed(Side side) {
        return now.in(side) != before.in(side);
    }
}
