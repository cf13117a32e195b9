package dev.rkshard.write.split;

import dev.rkshard.model.KeyName;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.Reply;
import dev.rkshard.write.WriteCommand;
import java.util.ArrayList;
import java.util.List;

/** Compares the pieces' TTLs with the source's. */
record Expiries(Split split, SplitKey key) {
    private static final long NO_TTL = -1;
    private static final long LEAST_SLACK_MILLIS = 5000;
    /** An application that renews the TTL as it writes reaches each piece less often than the source. */
    private static final double SLACK_SHARE = 0.01;

    /** The pieces whose TTL is not the source's; with {@code onlySooner}, those that would go before it. */
    List<KeyName> differing(boolean onlySooner) {
        long source = sourceTtl();
        List<Reply> ttls = split.askPieces(key, ReadCommand.PTTL);
        double slack = Math.max(LEAST_SLACK_MILLIS, source * SLACK_SHARE);
        List<KeyName> differing = new ArrayList<>();
        for (int i = 0; i < ttls.size() && source >= NO_TTL; i++) {
            long piece = ttls.get(i).asLong();
            double ahead = piece == source || piece < NO_TTL ? 0 : lifetime(piece) - lifetime(source);
            if (ahead < -slack || (ahead > slack && !onlySooner)) {
                differing.add(key.piece(i));
            }
        }
        return differing;
    }

    private static double lifetime(long ttl) {
        return ttl == NO_TTL ? Double.POSITIVE_INFINITY : (double) ttl;
    }

    void align() {
        List<KeyName> pieces = differing(false);
        long ttl = sourceTtl();
        if (ttl >= NO_TTL) {
            split.masters()
                    .run(pieces.stream()
                            .map(piece -> ttl == NO_TTL
                                    ? Request.on(piece, WriteCommand.PERSIST)
                                    : Request.on(piece, WriteCommand.PEXPIRE, ttl))
                            .toList());
        }
    }

    private long sourceTtl() {
        return split.masters().call(Request.on(key.source(), ReadCommand.PTTL)).asLong();
    }
}
