package dev.rkshard.library;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Keeps, from all the keys of a scan, the few that may prove a library. They are mostly too small to be listed. */
public final class Companions implements KeyListener {
    private static final int MOST_PER_LAYOUT = 500;

    /** A million keys like {@code user:7:meta} must not crowd out {@code bull:mail:meta}: names without digits stay. */
    private record Seen(boolean plain, KeySample sample) {
        static final Comparator<Seen> LEAST_TELLING = Comparator.comparing(Seen::plain)
                .thenComparingLong(seen -> seen.sample.size().weight())
                .thenComparing(seen -> seen.sample.id());
    }

    /** The keys of one layout. */
    private static final class Search {
        final KeyLayout layout;
        final NavigableSet<Seen> kept = new TreeSet<>(Seen.LEAST_TELLING);
        private final boolean[] inLongestText = new boolean[256];
        private final int stride;

        Search(KeyLayout layout) {
            this.layout = layout;
            KeyName longest = Collections.max(layout.template().literals(), Comparator.comparingInt(KeyName::length));
            stride = longest.length();
            for (byte b : longest.bytes()) {
                inLongestText[b & 0xff] = true;
            }
        }

        /** A text of n bytes, wherever it stands, covers one of every nth byte. */
        boolean mayFit(byte[] name) {
            for (int i = stride - 1; i < name.length; i += stride) {
                if (inLongestText[name[i] & 0xff]) {
                    return layout.mayFit(name);
                }
            }
            return false;
        }
    }

    private final List<Search> searches;

    /** Every key of a scan comes by, so most must be turned away before any layout is tried. */
    private final Search[][] byLastByte = new Search[256][];

    /** For the layouts that end in a part. */
    private final Search[][] byFirstByte = new Search[256][];

    public Companions(List<Library> libraries) {
        searches = libraries.stream()
                .flatMap(Library::companions)
                .distinct()
                .map(Search::new)
                .toList();
        Arrays.setAll(byLastByte, last -> searches.stream()
                .filter(search -> search.layout.endsWith((byte) last))
                .toArray(Search[]::new));
        Arrays.setAll(byFirstByte, first -> searches.stream()
                .filter(search -> search.layout.endsInPart() && search.layout.mayStartWith((byte) first))
                .toArray(Search[]::new));
    }

    @Override
    public void key(String shard, KeySample sample) {
        byte[] name = sample.key().bytes();
        if (name.length > 0 && name.length <= KeyName.MAX_STORED) {
            offer(byLastByte[name[name.length - 1] & 0xff], name, sample);
            offer(byFirstByte[name[0] & 0xff], name, sample);
        }
    }

    private void offer(Search[] possible, byte[] name, KeySample sample) {
        for (Search search : possible) {
            if (search.mayFit(name)) {
                keep(search.kept, new Seen(hasNoDigit(name), sample));
            }
        }
    }

    private static boolean hasNoDigit(byte[] name) {
        for (byte b : name) {
            if (b >= '0' && b <= '9') {
                return false;
            }
        }
        return true;
    }

    private synchronized void keep(NavigableSet<Seen> others, Seen seen) {
        if (others.size() < MOST_PER_LAYOUT || Seen.LEAST_TELLING.compare(seen, others.first()) > 0) {
            others.add(seen);
        }
        if (others.size() > MOST_PER_LAYOUT) {
            others.pollFirst();
        }
    }

    /** A key that was seen once is evidence still. */
    @Override
    public void discard(String shard) {}

    public synchronized List<KeySample> found() {
        return searches.stream()
                .flatMap(search -> search.kept.stream())
                .map(Seen::sample)
                .toList();
    }
}
