package dev.rkshard.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.cost.ClientStats;
import dev.rkshard.model.cost.Cost;
import dev.rkshard.model.cost.CpuPart;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.NodeLoad;
import dev.rkshard.model.traffic.Rates;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ScreenTest {
    private static final String NODE = "10.0.0.2:7002";

    private final Screen screen = new Screen();

    private static Rates rates(double perSec, Double cpu) {
        return new Rates(perSec, 0.0, perSec, 0.0, 0.0, 0L, cpu);
    }

    private static Frame.Key key(String name, double perSec, Double cpu) {
        return new Frame.Key(KeyName.utf8(name), 0, 1, NODE, rates(perSec, cpu), null);
    }

    /** LREM takes so many points beside a decoy; null where the server does not tell its CPU. */
    private void window(int second, Double points) {
        boolean known = points != null;
        Label worker = Label.of("worker");
        screen.add(new Frame(
                Instant.ofEpochSecond(second),
                2,
                true,
                List.of(new Frame.Shard(
                        NODE,
                        rates(4000, points),
                        new NodeLoad(
                                points, null, null, null, null, null, null, null, null, null, null, null, List.of()),
                        known
                                ? new ShardStats.Accounts(
                                        List.of(new CpuPart(CpuPart.Kind.COMMANDS, points)), List.of())
                                : ShardStats.Accounts.NONE)),
                List.of(),
                List.of(),
                List.of(key("decoy", 3000, known ? 0.4 : null), key("jobs", 1000, points)),
                known
                        ? List.of(new Cost(
                                NODE,
                                NODE,
                                "LREM",
                                null,
                                null,
                                false,
                                KeyName.utf8("jobs"),
                                0,
                                null,
                                null,
                                worker,
                                1000,
                                points,
                                points,
                                0))
                        : null,
                known
                        ? List.of(new ClientStats(new Client(worker, null, null, null), 3L, null, 1000.0, points, null))
                        : null,
                List.of()));
    }

    private String shown() {
        List<Screen.Line> lines = screen.lines(79, 24);
        assertThat(lines).allMatch(line -> line.text().length() <= 79);
        return lines.stream().map(line -> line.text().replaceAll(" +", " ")).collect(Collectors.joining("\n"));
    }

    @Test
    void sortsByCpuAndNamesTheCause() {
        window(0, 71.0);

        assertThat(shown())
                .contains("sort: cpu", "LREM jobs worker 1,000 710 71.0 " + NODE)
                .containsSubsequence("\njobs 1 ~71%", "\ndecoy 1 <1%")
                .doesNotContain("Recent offender");
        screen.nextOrder();
        assertThat(shown()).containsSubsequence("sort: requests", "\ndecoy", "\njobs");
    }

    @Test
    void hasViewsOfCommandsAndClients() {
        window(0, 71.0);

        screen.nextView();
        assertThat(shown()).containsSubsequence("v commands", "\nCommand On", "\nLREM jobs");
        screen.nextView();
        assertThat(shown()).contains("v clients", "\nworker - 3 1,000 71.0 -");
    }

    @Test
    void withoutCpuItSortsByRequestsAndShowsNoZero() {
        window(0, null);

        assertThat(shown()).containsSubsequence("sort: requests", "\ndecoy 1 - ", "\njobs 1 - ");
        screen.nextOrder();
        assertThat(shown()).contains("sort: written bytes");
        screen.nextView();
        assertThat(shown()).contains("Not measured");
    }

    @Test
    void anOffenderStaysForAWhileWithItsPeak() {
        window(0, 71.0);
        window(2, 40.0);
        window(92, 1.0);
        assertThat(shown()).contains("LREM jobs " + NODE + " ~71% ~1,000 1m30s ago");

        window(400, 1.0);
        assertThat(shown()).doesNotContain("Recent offender");
    }
}
