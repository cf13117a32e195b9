package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** A split that was begun with the first release: its plan, its state and its records. */
class ReleasedSplitIT {
    private static final Path RELEASED = Path.of("src/test/resources/released");

    private final TestCluster cluster = TestCluster.shared();
    private final Jedis source = cluster.owner("cart");

    @TempDir
    Path folder;

    private Migration migration;

    @BeforeEach
    void standAfterItsCopy() throws IOException {
        migration = Migration.released(cluster, RELEASED.resolve("cart-plan-v1.json"));
        for (int i = 0; i < 40; i++) {
            source.hset("cart", "f" + i, "v" + i);
            migration.setInPiece("f" + i, "v" + i);
        }
        source.hset(
                "{cart}:rkshard-split",
                Map.of("plan", migration.plan.get("id").asText(), "phase", "COPIED", "digest", "a44d6f97f69587a7"));
    }

    private Path record(String name) throws IOException {
        return Files.copy(RELEASED.resolve(name), folder.resolve(name));
    }

    @Test
    void itsStateShowsThatThePiecesAreAsTheCopyLeftThem() {
        source.hset("cart", "f1", "changed");
        migration.step("copy").expect(0);
        assertThat(migration.fields()).containsEntry("f1", "changed");
    }

    @Test
    void itsRecordTellsWhichLayoutIsNewer() throws IOException {
        Path record = record("cart-record-v1.txt");
        migration.setInPiece("f1", "newer");
        migration.setInPiece("added", "newer");
        migration.deleteInPiece("f2");
        source.hdel("cart", "f3");
        Path doubts = folder.resolve("doubts.txt");
        assertThat(migration
                        .retireNow("--verified", record, "--doubts", doubts)
                        .expect(1)
                        .err())
                .contains("1 member changed in the old key alone");
        Files.writeString(doubts, Files.readString(doubts).replace("\n? ", "\nold "));
        migration.step("settle", "--doubts", doubts, "--verified", record).expect(0);
        migration.retireNow("--verified", record).expect(0);
        migration.step("abort").expect(0);
        migration.step("copy-back", "--verified", record).expect(0);
        assertThat(source.hgetAll("cart"))
                .isEqualTo(migration.fields())
                .containsEntry("f1", "newer")
                .doesNotContainKeys("f2", "f3");
    }

    @Test
    void itsRecordOfAFailedVerifyVouchesOnlyForWhatAgreed() throws IOException {
        source.hset("cart", "f1", "never-copied");
        assertThat(migration
                        .retireNow("--verified", record("cart-failed-record-v1.txt"))
                        .expect(1)
                        .err())
                .contains("never saw agree");
    }
}
