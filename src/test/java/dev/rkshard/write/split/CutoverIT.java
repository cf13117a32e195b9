package dev.rkshard.write.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.base.Cancellation;
import dev.rkshard.base.Units;
import dev.rkshard.support.Await;
import dev.rkshard.support.Run;
import dev.rkshard.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** What the three-way comparison makes of all that can happen after the record. */
class CutoverIT {
    private static final String STATE = "{cart}:rkshard-split";
    private static final String RETIRED = "{cart}:rkshard-retired";
    private static final String[] DISCARDING = {"--source-wins", "--allow-empty-pieces", "--accept-differences"};

    private final TestCluster cluster = TestCluster.shared();
    private final Jedis source = cluster.owner("cart");

    @TempDir
    Path folder;

    private Migration migration;
    private Path record;
    private Path doubts;

    /** Field {@code f7} holds 107, and so on. */
    @BeforeEach
    void copyAndRecord() {
        cluster.load(400, i -> List.of("HSET", "cart", "f" + i, 100 + i));
        migration = new Migration(cluster, folder, "cart", "--shards", 4, "--no-scan");
        record = folder.resolve("verified.txt");
        doubts = folder.resolve("doubts.txt");
        migration.step("copy").expect(0);
        migration.step("verify", "--record", record).expect(0);
    }

    private void setInBoth(String field, String value) {
        source.hset("cart", field, value);
        migration.setInPiece(field, value);
    }

    private Run retire(Object... options) {
        return migration.retireNow("--verified", record, options);
    }

    private static String refusal(Run run) {
        String said = run.expect(1).err().replaceAll("\\s+", " ") + run.flowed();
        assertThat(said).doesNotContain(DISCARDING);
        return said;
    }

    private void settle(String choice) throws IOException {
        Files.writeString(doubts, Files.readString(doubts).replace("\n? ", "\n" + choice + " "));
        migration.step("settle", "--doubts", doubts, "--verified", record).expect(0);
    }

    @Test
    void aRollingCutoverRetiresWithoutAnOverride() throws IOException {
        setInBoth("f1", "both");
        setInBoth("f2", "both, and then");
        migration.setInPiece("f2", "the piece alone");
        migration.setInPiece("f3", "the piece alone");
        migration.deleteInPiece("f4");
        migration.setInPiece("new", "member");
        assertThat(refusal(migration.retireNow())).contains("1 missing, 2 different, 1 extra", "--verified");

        Files.writeString(
                record,
                "\ufeff" + Files.readString(record).toUpperCase(Locale.ROOT).replace("\n", " \r\n\r\n"));
        assertThat(retire().expect(0).flowed()).contains("moved on in 4 members");
        migration.step("purge").expect(0);
        assertThat(migration.fields()).containsEntry("f2", "the piece alone").hasSize(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HSET cart f1 missed", "HSET cart added missed", "HDEL cart f1"})
    void oneWriteThatMissedItsPieceRefusesUntilItIsSettled(String write) throws IOException {
        cluster.load(1, i -> List.of(write.split(" ", -1)));
        Map<String, String> right = source.hgetAll("cart");
        refusal(migration.retireNow());
        assertThat(refusal(retire("--doubts", doubts))).contains("1 member changed in the old key alone");
        assertThat(Files.readString(doubts))
                .contains('"' + write.split(" ", -1)[2] + '"')
                .doesNotContain("missed");

        assertThat(migration.step("settle", "--doubts", doubts).expect(2).err()).contains("settles nothing");
        settle("Old");
        retire().expect(0);
        assertThat(migration.fields()).isEqualTo(right);
    }

    @Test
    void aChoiceDoesNotOverwriteAWriteThatTheUserHasNotSeen() throws IOException {
        source.hset("cart", "f1", "missed");
        refusal(retire("--doubts", doubts));
        migration.setInPiece("f1", "later");
        source.hset("cart", "f1", "missed again");
        settle("old");
        assertThat(migration.fields()).containsEntry("f1", "later");
        assertThat(refusal(migration.step("verify", "--doubts", doubts))).contains("holds your choices");
    }

    @Test
    void aChoiceForAPieceDoesNotCarryItsLossToTheOldKey() throws IOException {
        source.hset("cart", "f1", "missed");
        refusal(retire("--doubts", doubts));
        cluster.owner(migration.pieceOf("f1")).unlink(migration.pieceOf("f1"));
        settle("piece");
        assertThat(source.hget("cart", "f1")).isEqualTo("missed");
        assertThat(refusal(retire())).contains("evicted or lost");
    }

    @Test
    void aSettledMemberStaysSettledWhileItComesAndGoes() throws IOException {
        source.hdel("cart", "f1");
        refusal(retire("--doubts", doubts));
        migration.deleteInPiece("f1");
        settle("piece");
        migration.setInPiece("f1", "101");
        retire().expect(0);
    }

    @Test
    void numbersThatWereSeenToFallMayFallFar() {
        CompletableFuture<Run> follow = following();
        for (int step = 0; step < 2; step++) {
            int share = step == 0 ? 80 : 10;
            // In turn, since a pass that met one piece lowered and the others not yet would take it for lost.
            IntStream.range(0, 400)
                    .forEach(i -> migration.setInPiece("f" + i, Integer.toString((100 + i) * share / 100)));
            awaitTwoPasses();
        }
        follow.join().expect(0);
        retire().expect(0);
        migration.step("purge").expect(0);
    }

    @Test
    void followingBackLetsMembersComeAndGoInTheOldKey() {
        CompletableFuture<Run> follow = following("--follow-back");
        setInBoth("brief", "x");
        awaitTwoPasses();
        source.hdel("cart", "brief");
        assertThat(follow.join().expect(0).out()).contains("The source is newer");
        migration.step("abort", "--verified", record).expect(0);
    }

    @Test
    void theSmallPiecesOfACompanionAreMissedToo() {
        cluster.load(30, i -> List.of("SADD", "gifts", "g" + i));
        Migration small = new Migration(cluster, folder, "gifts", "--shards", 16, "--no-scan");
        small.step("copy").expect(0);
        small.retireNow().expect(0);
        small.pieces().subList(0, 4).forEach(piece -> cluster.owner(piece).unlink(piece));
        assertThat(refusal(small.step("purge"))).contains("evicted or lost");
    }

    @Test
    void whatHasExpiredLeavesNothingBehind() {
        retire().expect(0);
        source.hset(STATE, "expiry", "1000");
        migration.pieces().forEach(piece -> cluster.owner(piece).unlink(piece));
        migration.step("purge").expect(0);
        assertThat(migration.allKeys()).isEmpty();
    }

    @Test
    void purgeRemovesTheStateOfAKeyThatExpiredBeforeItsRetirement() {
        source.unlink("cart");
        migration.step("purge").expect(0);
        assertThat(migration.allKeys()).containsExactlyInAnyOrderElementsOf(migration.pieces());
    }

    @Test
    void aFailedVerifyWritesNoRecord() throws IOException {
        String before = Files.readString(record);
        migration.setInPiece("f1", "wrong");
        refusal(migration.step("verify", "--record", record));
        refusal(migration.step("verify", "--record", folder.resolve("new.txt")));
        assertThat(record).hasContent(before);
        assertThat(folder.resolve("new.txt")).doesNotExist();
    }

    @Test
    void aRecordThatIsNotWholeOrNotOursIsRefused() throws IOException {
        String whole = Files.readString(record);
        Map.of(
                        whole.substring(0, whole.length() - 200),
                        "cut short|damaged",
                        whole.replace("end\n", ""),
                        "cut short",
                        whole.replaceFirst("\n\\p{XDigit}{24}\n", "\n"),
                        "damaged at line",
                        whole.replace("notes 400", "notes 9000000000"),
                        "cut short",
                        whole.replace("plan ", "plan 0"),
                        "another plan",
                        whole.replace("version 2", "version 3"),
                        "later version",
                        "x".repeat(3 << 20),
                        "a line of over",
                        "",
                        "empty")
                .forEach((content, message) -> {
                    Uncheck.run(() -> Files.writeString(record, content));
                    assertThat(retire().expect(2).err()).containsPattern(message);
                });
    }

    @ParameterizedTest
    @CsvSource({
        "1,nothing",
        "1,new members",
        "1,counts from nothing",
        "2,counts that have nearly caught up",
        "3,new members",
        "4,new members",
        "4,counts from nothing"
    })
    void lostPiecesAreSeenByEveryStepThatWouldLoseTheirMembers(int lost, String writtenSince) throws IOException {
        retire().expect(0);
        Map<String, String> right = migration.fields();
        List<String> gone = migration.pieces().subList(0, lost);
        gone.forEach(piece -> cluster.owner(piece).unlink(piece));
        if (writtenSince.equals("new members")) {
            IntStream.range(0, 60).forEach(i -> migration.setInPiece("new" + i, "1"));
        } else if (writtenSince.startsWith("counts")) {
            int step = writtenSince.contains("caught up") ? 99 : 1;
            right.keySet().forEach(field -> cluster.owner(migration.pieceOf(field))
                    .hincrBy(migration.pieceOf(field), field, step));
        }

        assertThat(refusal(migration.step("purge")))
                .contains(Units.count(lost, "piece") + " of cart may have been evicted or lost");
        migration.step("abort").expect(0);
        assertThat(refusal(migration.step("copy-back", "--verified", record))).contains("evicted or lost");
        assertThat(refusal(retire("--doubts", doubts))).contains("evicted or lost");
        assertThat(source.hgetAll("cart")).isEqualTo(right);

        settle("old");
        retire().expect(0);
        assertThat(migration.fields()).containsKeys(right.keySet().toArray(String[]::new));
    }

    @Test
    void deletionsThatThinAllPiecesAreNoLossAndAnOverrideSaysWhatItDiscards() {
        IntStream.range(0, 150).forEach(i -> migration.deleteInPiece("f" + i));
        retire().expect(0);
        IntStream.range(150, 390).forEach(i -> migration.deleteInPiece("f" + i));
        refusal(migration.step("purge"));
        assertThat(migration.step("purge", "--allow-empty-pieces").expect(0).err())
                .contains("390 members will lose their only copy.");
    }

    @Test
    void followingTheCutoverLetsMembersComeAndGo() {
        CompletableFuture<Run> follow = following();
        for (int i = 0; i < 5; i++) {
            setInBoth("brief" + i, "x");
            awaitTwoPasses();
            migration.deleteInPiece("brief" + i);
        }
        // In time the application replaces every member, a few at once.
        for (int i = 0; i < 400; i++) {
            migration.deleteInPiece("f" + i);
            migration.setInPiece("g" + i, "x");
            if (i == 50) {
                awaitTwoPasses();
            }
        }
        assertThat(follow.join().expect(0).out()).contains("newer than the source");
        retire().expect(0);
        migration.step("purge").expect(0);
    }

    @Test
    void followingKeepsAMissedIncrementInMindWhenLaterOnesHideIt() {
        CompletableFuture<Run> follow = following();
        source.hincrBy("cart", "f1", 1);
        migration.setInPiece("f2", "1");
        migration.setInPiece("f3", "1000");
        awaitTwoPasses();
        awaitTwoPasses();
        cluster.owner(migration.pieceOf("f1")).hincrBy(migration.pieceOf("f1"), "f1", 5);
        follow.join().expect(1);
        assertThat(refusal(retire())).contains("changed in the old key alone, and later in a piece");
    }

    private void incrementInPiece(String field, long by) {
        cluster.owner(migration.pieceOf(field)).hincrBy(migration.pieceOf(field), field, by);
    }

    private void moveNumbersUpAndDownInThePieces() {
        IntStream.range(10, 110).forEach(i -> incrementInPiece("f" + i, i % 2 == 0 ? 1 : -1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"HINCRBY cart f1 1", "HDEL cart f1"})
    void aMissBeforeTheCutoverIsNeverTakenForChance(String write) throws IOException {
        CompletableFuture<Run> follow = following();
        cluster.load(1, i -> List.of(write.split(" ", -1)));
        awaitTwoPasses();
        awaitTwoPasses();
        moveNumbersUpAndDownInThePieces();
        incrementInPiece("f1", 5);
        follow.join().expect(1);
        assertThat(refusal(retire("--doubts", doubts))).contains("1 member changed in the old key alone, and later");

        settle("old");
        retire().expect(0);
    }

    @Test
    void aNumberThatReturnsToItsRecordedValueDuringTheCutoverIsNoMiss() {
        CompletableFuture<Run> follow = following();
        moveNumbersUpAndDownInThePieces();
        awaitTwoPasses();
        // All that shows of an increment in both layouts and a decrement in the piece.
        source.hincrBy("cart", "f1", 1);
        awaitTwoPasses();
        awaitTwoPasses();
        incrementInPiece("f1", 5);
        follow.join().expect(0);
        assertThat(retire().expect(0).err()).contains("by chance");
    }

    private Run followBriefly() {
        return migration.step("verify", "--record", record, "--follow", "--quiet-for", "200ms");
    }

    private void killAFollow() {
        record.toFile().delete();
        Cancellation kill = new Cancellation();
        CompletableFuture<Run> follow = Await.inBackground(
                () -> Run.with(Map.of(), "", kill, migration.words("verify"), "--record", record, "--follow"));
        Await.until("the record is written", () -> Files.exists(record));
        kill.cancel();
        follow.join().expect(130);
    }

    @Test
    void aKilledFollowResumesDuringTheCutover() {
        killAFollow();
        setInBoth("f1", "both");
        migration.setInPiece("f2", "the piece alone");

        followBriefly().expect(0);
        followBriefly().expect(0);
        retire().expect(0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatChangedInBothWhileNothingFollowedStaysDoubtful(boolean killed) throws IOException {
        if (killed) {
            killAFollow();
        } else {
            followBriefly().expect(0);
        }
        source.hincrBy("cart", "f1", 5);
        incrementInPiece("f1", 7);

        assertThat(refusal(retire())).contains("1 member changed in both while no verify followed");
        assertThat(refusal(followBriefly()).contains("Following until")).isEqualTo(killed);
        refusal(retire("--doubts", doubts));
        settle("piece");
        retire().expect(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, -1})
    void aPlainRecordShowsAMissedIncrementOfCountersThatGoOneWay(int step) {
        IntStream.range(10, 50).forEach(i -> incrementInPiece("f" + i, step));
        source.hincrBy("cart", "f1", 50L * step);
        incrementInPiece("f1", step);
        assertThat(refusal(retire())).contains("1 member changed in both");

        incrementInPiece("f1", 50L * step);
        retire().expect(0);
    }

    @Test
    void followingKeepsInMindAMissOnACounterThatNeverRests() {
        CompletableFuture<Run> follow = following();
        incrementInPiece("f2", 1);
        awaitTwoPasses();
        for (int i = 0; i < 200; i++) {
            source.hincrBy("cart", "f1", i == 5 ? 1001 : 1);
            incrementInPiece("f1", 1);
            Await.pause(Duration.ofMillis(5));
        }
        awaitTwoPasses();
        incrementInPiece("f1", 5000);

        follow.join().expect(1);
        assertThat(refusal(retire())).contains("1 member changed in");
    }

    @Test
    void followingNeverRecordsALostPieceAsDeletions() {
        CompletableFuture<Run> follow = following();
        cluster.owner(migration.pieces().get(0)).unlink(migration.pieces().get(0));
        assertThat(refusal(follow.join())).contains("evicted or lost");
        assertThat(refusal(retire())).contains("evicted or lost");
    }

    private CompletableFuture<Run> following() {
        return following("--follow");
    }

    private CompletableFuture<Run> following(String way) {
        record.toFile().delete();
        CompletableFuture<Run> follow =
                Await.inBackground(() -> migration.step("verify", "--record", record, way, "--quiet-for", "3s"));
        Await.until("the record is written", () -> Files.exists(record));
        return follow;
    }

    /** A pass begins by reading the state, and this hash is small enough for one page. */
    private void awaitTwoPasses() {
        String piece = migration.pieces().stream()
                .filter(name -> cluster.indexOf(name) != cluster.indexOf("cart"))
                .findFirst()
                .orElseThrow();
        cluster.owner(piece).configResetStat();
        Await.until(
                "two passes",
                () -> cluster.owner(piece).info("commandstats").matches("(?s).*cmdstat_hscan:calls=([6-9]|\\d\\d).*"));
    }

    @Test
    void copyBackCarriesWritesAndDeletionsAndOnlyThenMayThePiecesGo() {
        setInBoth("f1", "both");
        setInBoth("f2", "both, and then");
        migration.setInPiece("f2", "the piece alone");
        migration.setInPiece("new", "member");
        migration.deleteInPiece("f3");
        Map<String, String> right = migration.fields();
        refusal(migration.step("abort", "--verified", record));

        assertThat(migration.step("copy-back", "--verified", record).expect(0).err())
                .contains("2 writes and 1 deletion");
        assertThat(source.hgetAll("cart")).isEqualTo(right);

        // The application is back on the old key, and somebody runs the step again.
        source.hset("cart", "f2", "the old key alone");
        source.hset("cart", "f3", "103");
        refusal(migration.step("copy-back", "--verified", record));
        migration.step("abort", "--verified", record).expect(0);
        assertThat(source.hmget("cart", "f2", "f3")).containsExactly("the old key alone", "103");
    }

    @Test
    void aConflictStopsCopyBackAndAbortBeforeTheyWrite() throws IOException {
        source.hset("cart", "f1", "ours");
        migration.setInPiece("f1", "theirs");
        assertThat(refusal(migration.step("abort", "--verified", record))).contains("changed in both");
        migration.deleteInPiece("f2");
        assertThat(refusal(migration.step("copy-back", "--verified", record, "--doubts", doubts)))
                .contains("changed in both");
        assertThat(source.hmget("cart", "f1", "f2")).containsExactly("ours", "102");

        settle("piece");
        migration.step("copy-back", "--verified", record).expect(0);
        assertThat(source.hmget("cart", "f1", "f2")).containsExactly("theirs", null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HSET f1 newer", "HINCRBY f1 -1", "HINCRBY f1 1", "HSET added 1", "HDEL f1"})
    void withoutItsStateCopyUndoesNoWrite(String write) {
        List<String> words = List.of(write.split(" ", -1));
        cluster.load(1, i -> Run.words(words.get(0), migration.pieceOf(words.get(1)), words.subList(1, words.size())));
        Map<String, String> right = migration.fields();
        source.unlink(STATE);
        assertThat(refusal(migration.step("copy", "--dual-write"))).contains("would undo its writes");
        refusal(migration.step("begin"));
        assertThat(migration.fields()).isEqualTo(right);
    }

    @Test
    void aLostStateStrandsNoRetiredKeyAndVouchesForNothing() {
        migration.setInPiece("f1", "newer");
        retire().expect(0);
        source.unlink(STATE);
        assertThat(migration.step("abort").expect(0).out()).contains("Restored cart");
        retire().expect(0);
        source.unlink(STATE);
        refusal(migration.step("purge"));
        assertThat(source.hlen(RETIRED)).isEqualTo(400);
        migration.step("purge", "--verified", record).expect(0);
        assertThat(migration.allKeys()).containsExactlyInAnyOrderElementsOf(migration.pieces());
    }

    @Test
    void aRecordExplainsNothingWhileACopyIsUnfinished() {
        migration.deleteInPiece("f1");
        source.hset(STATE, "phase", "COPYING");
        assertThat(refusal(retire())).contains("has not finished");
        assertThat(refusal(migration.step("copy-back", "--verified", record))).contains("has not finished");
    }
}
