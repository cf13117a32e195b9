package dev.rkshard.write.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RecordTableTest {
    @Test
    void growingOutOfTheHeapKeepsEveryLiveNoteAndDropsTheDead() {
        Random random = new Random(1);
        Map<Long, RecordEntry> live = new HashMap<>();
        RecordTable table = new RecordTable(0).put(42, RecordEntry.ABSENT, 1);
        for (int i = 0; i < 200_000; i++) {
            long id = random.nextLong();
            RecordEntry note = new RecordEntry(random.nextInt(), random.nextInt(), MemberStatus.of(random.nextInt(7)));
            live.put(id, note);
            table = table.put(id, note, 3);
        }
        try (RecordTable grown = table) {
            Map<Long, RecordEntry> read = new HashMap<>();
            grown.forEach(
                    1, (id, note) -> read.put(RecordEntry.idIn(note.format(id)), RecordEntry.parse(note.format(id))));
            assertThat(read.equals(live)).isTrue();
            assertThat(live.keySet().stream()
                            .filter(id -> !live.get(id).equals(grown.get(id, 3)) || grown.get(id, 4) != null))
                    .isEmpty();
        }
    }
}
