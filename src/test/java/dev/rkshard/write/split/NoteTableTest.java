package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NoteTableTest {
    @Test
    void growingOutOfTheHeapKeepsEveryLiveNoteAndDropsTheDead() {
        Random random = new Random(1);
        Map<Long, Note> live = new HashMap<>();
        NoteTable table = new NoteTable(0).put(42, Note.ABSENT, 1);
        for (int i = 0; i < 200_000; i++) {
            long id = random.nextLong();
            Note note = new Note(random.nextInt(), random.nextInt(), Standing.of(random.nextInt(7)));
            live.put(id, note);
            table = table.put(id, note, 3);
        }
        try (NoteTable grown = table) {
            Map<Long, Note> read = new HashMap<>();
            grown.forEach(1, (id, note) -> read.put(Note.idIn(note.format(id)), Note.parse(note.format(id))));
            assertThat(read.equals(live)).isTrue();
            assertThat(live.keySet().stream()
                            .filter(id -> !live.get(id).equals(grown.get(id, 3)) || grown.get(id, 4) != null))
                    .isEmpty();
        }
    }
}
