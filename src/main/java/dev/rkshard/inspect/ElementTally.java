package dev.rkshard.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.plan.KeyProfile;
import dev.rkshard.tally.KeyspaceSummary;
import dev.rkshard.tally.Tally;
import dev.rkshard.tally.TallySettings;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Sums up the elements of one key in bounded memory. */
final class ElementTally {
    private static final int LISTED_PATTERNS = 10;

    /** A pattern of fewer members would all but spell out their names. */
    private static final int LEAST_PER_PATTERN = 5;

    /** Each band of sizes is four times as wide as the last. */
    private static final int BANDS = 32;

    private final int top;
    private final boolean showNames;
    private final Histogram sizes = new Histogram(3);
    private final long[] bandElements = new long[BANDS];
    private final long[] bandBytes = new long[BANDS];
    private final PriorityQueue<KeyProfile.Member> largest =
            new PriorityQueue<>(Comparator.comparingLong(KeyProfile.Member::bytes));
    /** Member names fall into patterns just as key names do. */
    private final Tally names = new Tally("", TallySettings.DEFAULT, 1);

    private long named;
    private long smallest = Long.MAX_VALUE;

    ElementTally(int top, boolean showNames) {
        this.top = top;
        this.showNames = showNames;
    }

    /** A field or member; null if its name was too large to fetch. */
    void addNamed(@Nullable KeyName name, long bytes) {
        named++;
        if (name != null) {
            KeySize size = new KeySize(null, bytes, true, null, null);
            names.add(new KeySample(name, 0, 0, size, KeySample.UNKNOWN, KeySample.UNKNOWN), 1);
        }
        add(name, null, bytes);
    }

    /** The next item of a list, or entry of a stream. */
    void addNext(@Nullable KeyName id, long bytes) {
        add(id, count(), bytes);
    }

    private void add(@Nullable KeyName name, @Nullable Long index, long bytes) {
        sizes.recordValue(bytes);
        smallest = Math.min(smallest, bytes);
        int band = (Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 2;
        bandElements[band]++;
        bandBytes[band] += bytes;
        if (largest.size() < top || bytes > largest.element().bytes()) {
            largest.add(new KeyProfile.Member(showNames && name != null ? name.abbreviated() : null, index, bytes));
            if (largest.size() > top) {
                largest.remove();
            }
        }
    }

    long count() {
        return sizes.getTotalCount();
    }

    KeyProfile.Contents contents() {
        List<KeyProfile.Member> members = largest.stream()
                .sorted(Comparator.comparingLong(member -> -member.bytes()))
                .toList();
        long most = members.isEmpty() ? 0 : members.get(0).bytes();
        List<KeyProfile.MemberPattern> patterns = patterns();
        List<KeyProfile.Band> bands = IntStream.range(0, BANDS)
                .filter(band -> bandElements[band] > 0)
                .mapToObj(this::band)
                .toList();
        long inPatterns =
                patterns.stream().mapToLong(KeyProfile.MemberPattern::elements).sum();
        long bytes = Arrays.stream(bandBytes).sum();
        long least = Math.min(smallest, most);
        long p50 = Math.min(most, sizes.getValueAtPercentile(50));
        long p90 = Math.min(most, sizes.getValueAtPercentile(90));
        long p99 = Math.min(most, sizes.getValueAtPercentile(99));
        return new KeyProfile.Contents(
                count(), bytes, least, p50, p90, p99, most, bands, members, patterns, named - inPatterns);
    }

    private KeyProfile.Band band(int band) {
        long least = band == 0 ? 0 : 1L << (2 * band);
        return new KeyProfile.Band(least, (4L << (2 * band)) - 1, bandElements[band], bandBytes[band]);
    }

    /** A pattern without a variable part is a name, and so is shown only on request. */
    private List<KeyProfile.MemberPattern> patterns() {
        return KeyspaceSummary.of(List.of(names), TallySettings.DEFAULT).patterns().stream()
                .map(row ->
                        new KeyProfile.MemberPattern(row.pattern(), requireNonNullElse(row.keys(), 0L), row.weight()))
                .filter(row -> showNames || (!row.pattern().parts().isEmpty() && row.elements() >= LEAST_PER_PATTERN))
                .limit(LISTED_PATTERNS)
                .toList();
    }
}
