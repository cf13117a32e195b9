package dev.rkshard.rules;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.limits.PieceCount;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Owner;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.KeyUsage;
import dev.rkshard.rules.advice.NextCommand;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What to do about a hot key, going by the commands that it was seen in.
 *
 * @param remark what the message should add, or nothing
 */
record HotKeyAdvice(String remark, String text, @Nullable Text command) {
    private static final Pattern POLL = Pattern.compile(
            "B?[LR]M?POP.*|BRPOPLPUSH|B?LMOVE|B?ZM?POP.*|SPOP|XREAD.*|LLEN|XLEN|ZCARD|SCARD|LRANGE|LINDEX|ZRANGE(BYSCORE)?");
    private static final Pattern CACHE_READ = Pattern.compile("M?GET|GETEX|HM?GET|HGETALL|JSON\\.M?GET");
    private static final Pattern LOCK_NAME =
            Pattern.compile("(?i).*(?<![a-z])(red)?(locks?|mutex|lease|semaphore)(?![a-z]).*", Pattern.DOTALL);
    private static final long LARGE_CALL_BYTES = 32 * Units.KIB;
    /** A call that runs this long is worth making cheaper. */
    private static final double LONG_MICROS = 8;

    static HotKeyAdvice of(Survey survey, KeyStats key) {
        KeyUsage usage = key.usage();
        List<Cost> costs = survey.costs().of(key.id());
        String command = usage != null
                ? usage.mainCommand()
                : costs.isEmpty() ? "" : requireNonNullElse(costs.get(0).command(), "");
        double calls = Math.max(1, costs.stream().mapToDouble(Cost::callsPerSec).sum());
        double bytesEach = costs.stream().mapToDouble(Cost::bytesPerSec).sum() / calls;
        double rate = key.rates().weight();
        boolean read = requireNonNullElse(key.rates().readsPerSec(), 0.0) >= rate / 2;
        boolean absent = Boolean.FALSE.equals(key.exists());
        boolean coordinated = (usage != null && usage.coordinated())
                || LOCK_NAME.matcher(key.key().chars()).matches();
        boolean splittable = key.size().type() != null && key.size().type().isSplittable();
        if (absent && POLL.matcher(command).matches()) {
            return new HotKeyAdvice(
                    " It is an empty queue that is being polled.",
                    "Have its consumers wait in a blocking command with a timeout of seconds, or pause longer each time that they find nothing.",
                    null);
        }
        if (HotKeyRule.takesBandwidth(survey, key)) {
            return new HotKeyAdvice(
                    " It is read whole, which at " + Units.bytes(key.size().bytes()) + " costs about "
                            + Units.bytes(key.readBandwidth()) + " a second.",
                    (KeyType.STRING.equals(key.size().type())
                                    ? "Compress it, or store it in parts so that readers fetch only what they need"
                                    : "Read only the part that is needed (HMGET, SISMEMBER, a range)")
                            + (coordinated ? "." : ", or keep a local copy for a short time."),
                    splittable && !coordinated ? NextCommand.planSplit(survey, key) : null);
        }
        if (bytesEach >= LARGE_CALL_BYTES) {
            return new HotKeyAdvice(
                    " Each call moves about " + Units.bytes(bytesEach) + ".",
                    "Move less in each call: write only what has changed and read only what is needed, compress the value, or keep it in object storage.",
                    null);
        }
        if (rate == 0) {
            return new HotKeyAdvice(
                    "",
                    "Have its client call less often. How the key is used was not sampled, so check that before you cache or split it.",
                    null);
        }
        if (coordinated) {
            return new HotKeyAdvice(
                    "",
                    "Clients coordinate through it, so every call must reach its master. Have them call less often: if they poll it or contend for it, have each wait longer after every failed try, with jitter, or wait for a message. If the work can be divided, give each part a key of its own, chosen by a stable id.",
                    null);
        }
        Owner owner = survey.keyspace().ownerOf(key.id());
        if (absent
                && read
                && (owner == null || !owner.sure())
                && (usage == null || CACHE_READ.matcher(command).matches())) {
            return new HotKeyAdvice(
                    " The key does not exist: this is a cache miss storm.",
                    "Cache the absence for a short time, and let one caller load the value while the others wait.",
                    null);
        }
        double micros = 1e4 * costs.stream().mapToDouble(Cost::commandPercent).sum() / calls;
        String cheaper = micros >= LONG_MICROS ? CommandAdvice.of(command) : null;
        String first = cheaper == null ? "" : cheaper + " ";
        if (read) {
            return new HotKeyAdvice(
                    "",
                    first
                            + "If its readers can bear a value that is a second old, keep a local cache of it, coalesce concurrent requests for it, and "
                            + (costs.isEmpty() || costs.get(0).node().equals(key.shard())
                                    ? "send its reads to replicas."
                                    : "spread its reads over more replicas."),
                    null);
        }
        PieceCount count = PieceCount.of(key.size(), rate, survey.limits());
        if (!count.isNeeded()) {
            return new HotKeyAdvice(
                    "",
                    first
                            + "Write less often: gather its updates in the application for a moment and send them as one, or pipeline them. One key can take this rate, so spread it over keys with distinct first tags only if its master is still too busy.",
                    null);
        }
        boolean queue = KeyType.LIST.equals(key.size().type())
                || KeyType.STREAM.equals(key.size().type());
        return new HotKeyAdvice(
                "",
                first
                        + "Gather its updates in the application and send them as one, if they can wait a moment. Otherwise spread its writes over "
                        + count.pieces()
                        + " buckets with distinct first tags, chosen by a stable id (" + count.arithmetic() + "). "
                        + (queue
                                ? "Order then holds within each bucket, and consumers read them all."
                                : "Readers add up the buckets of a counter, and a lock or queue becomes one for each group of ids."),
                key.size().type() == null ? NextCommand.inspect(survey, key) : NextCommand.planSplit(survey, key));
    }
}
