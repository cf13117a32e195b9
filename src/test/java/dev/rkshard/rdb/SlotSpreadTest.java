package dev.rkshard.rdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Slots;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlotSpreadTest {
    private static SlotSet slotsOf(String format, int first, int keys) {
        return SlotSet.of(IntStream.range(first, first + keys)
                .mapToObj(
                        i -> KeyName.utf8(String.format(Locale.ROOT, format, i)).slot())
                .toList());
    }

    /** CRC16 is linear, so numbered names fall into slots less randomly than the test of a gap assumes. */
    @Test
    void numberedNamesDoNotLookLikeAMissingShard() {
        List<String> alarms = new ArrayList<>();
        for (String format : List.of(
                "%d",
                "k%d",
                "key:%012d",
                "user:%d:profile",
                "{%x}",
                "cart:{%d}:a",
                "o-%d:x",
                "%d:ab",
                "s:%08x",
                "{c:1:%d:aa}")) {
            for (int first : new int[] {0, 1, 1000, 100_000}) {
                for (int keys : new int[] {3, 10, 16, 30, 64, 100, 256, 500, 1000, 3000, 10_000}) {
                    if (new SlotSpread(List.of(slotsOf(format, first, keys))).lacksAShard()) {
                        alarms.add(format + " " + first + "+" + keys);
                    }
                }
            }
        }
        assertThat(alarms).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"100,3", "1000,10", "30000,100"})
    void aMissingShardShows(int keys, int masters) {
        SlotSet all = slotsOf("user:%d", 0, keys);
        List<SlotSet> dumps = IntStream.range(0, masters)
                .mapToObj(i -> all.intersection(SlotSet.range(border(i, masters), border(i + 1, masters) - 1)))
                .toList();
        assertThat(new SlotSpread(dumps).lacksAShard()).isFalse();
        assertThat(new SlotSpread(dumps.subList(1, masters)).lacksAShard()).isTrue();
    }

    @Test
    void soDoesAGapAmongUnevenRanges() {
        SlotSet all = slotsOf("user:%d", 0, 20_000);
        assertThat(new SlotSpread(List.of(
                                all.intersection(SlotSet.range(0, 9000)),
                                all.intersection(SlotSet.range(9200, 16_383))))
                        .lacksAShard())
                .isTrue();
    }

    private static int border(int index, int masters) {
        return (int) Math.round((double) index * Slots.COUNT / masters);
    }
}
