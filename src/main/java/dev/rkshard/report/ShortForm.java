package dev.rkshard.report;

import static java.util.Objects.requireNonNullElse;

import dev.rkshard.base.Units;
import dev.rkshard.model.cost.NodeMemory;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.PatternStats;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.survey.Survey;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What follows the verdict in a report that is read to the end: the problems, the shards and the top patterns. */
final class ShortForm {
    /** A report of one problem fits in so many, by listing fewer patterns if it must. */
    private static final int LINES = 50;

    private static final int MOST_PATTERNS = 8;
    private static final int FEWEST_PATTERNS = 3;
    private static final int MOST_SHARDS = 10;
    private static final int MINOR_PROBLEMS = 2;
    private static final int HOT_KEYS = 5;

    private ShortForm() {}

    static void write(Document page, Survey survey, ProblemList problems, Detail detail) {
        int explained = problems.serious() == 0 ? MINOR_PROBLEMS : Math.min(problems.serious(), detail.problems());
        problems.explainUnderVerdict(page, 0, explained);
        problems.mention(page, explained);
        shards(page, survey, problems);
        NodeMemory inQuestion = MemoryTables.inQuestion(survey, problems.all());
        if (inQuestion != null) {
            page.paragraph(MemoryTables.sentence(inQuestion));
        }
        if (survey.trafficOnly()) {
            List<KeyStats> hottest = Ranking.hottest(survey.keyspace().hotKeys());
            page.section("Hot keys", ReportTables.hotKeys(ReportTables.first(hottest, HOT_KEYS)));
        }
        int patterns = MOST_PATTERNS;
        while (problems.serious() <= 1
                && patterns > FEWEST_PATTERNS
                && lines(page) + lines(end(new TextDocument(false), survey, patterns)) > LINES) {
            patterns--;
        }
        end(page, survey, patterns);
    }

    private static long lines(Document page) {
        return page.toString().lines().count();
    }

    /** Of a large cluster, those that stand out in any way, and a line that bounds the others. */
    private static void shards(Document page, Survey survey, ProblemList problems) {
        List<ShardStats> all = survey.shards();
        List<ShardStats> withProblems = problems.all().stream()
                .flatMap(problem -> Stream.concat(Stream.of(problem.cause()), problem.effects().stream()))
                .map(finding -> finding.subject().shard())
                .distinct()
                .flatMap(name -> all.stream().filter(shard -> shard.shard().equals(name)))
                .toList();
        List<ShardStats> shown = ReportTables.first(
                Ranking.inTurns(List.of(
                        withProblems,
                        all.stream()
                                .filter(shard -> !shard.status().isCovered())
                                .toList(),
                        Ranking.by(
                                all, shard -> requireNonNullElse(shard.server().usedMemory(), 0L)
                                        .doubleValue()),
                        Ranking.by(all, ShardStats::weight),
                        Ranking.costly(all, ShardStats::rates),
                        Ranking.busy(all, ShardStats::rates))),
                MOST_SHARDS);
        page.section(
                "Shards",
                ReportTables.shards(all.stream().filter(shown::contains).toList()));
        List<ShardStats> others =
                all.stream().filter(shard -> !shown.contains(shard)).toList();
        if (!others.isEmpty()) {
            page.paragraph("And " + Units.count(others.size()) + " more" + bounds(others) + ".");
        }
    }

    private static String bounds(List<ShardStats> shards) {
        long unread =
                shards.stream().filter(shard -> !shard.status().isCovered()).count();
        if (unread > 0) {
            return ", " + Units.count(unread) + " of them not read to the end";
        }
        List<String> figures = Stream.of(
                        greatest(
                                shards,
                                ShardStats::bytes,
                                most -> (shards.stream().anyMatch(shard -> shard.status() == ShardStats.Status.SAMPLED)
                                                ? "~"
                                                : "")
                                        + Units.bytes(most) + " of keys"),
                        greatest(shards, shard -> shard.rates().opsPerSec(), most -> Units.rate(most) + " requests/s"),
                        greatest(shards, ShardStats::cpuShare, most -> Units.percent(most) + " CPU"))
                .flatMap(Function.identity())
                .toList();
        return figures.isEmpty() ? "" : ", each with at most " + String.join(", ", figures);
    }

    /** Empty unless the figure is known of every shard. */
    private static Stream<String> greatest(
            List<ShardStats> shards, Function<ShardStats, @Nullable Number> figure, Function<Double, String> words) {
        List<Double> known = shards.stream()
                .map(figure)
                .filter(Objects::nonNull)
                .map(Number::doubleValue)
                .toList();
        return known.size() < shards.size() ? Stream.empty() : known.stream().max(Double::compare).map(words).stream();
    }

    private static Document end(Document page, Survey survey, int patterns) {
        List<PatternStats> shown =
                Ranking.by(ReportTables.first(Notable.patterns(survey.keyspace()), patterns), PatternStats::weight);
        long all = survey.keyspace().patterns().size() + survey.keyspace().unlistedPatterns();
        return page.section(
                        "Patterns" + (shown.size() < all ? " (" + shown.size() + " of " + Units.count(all) + ")" : ""),
                        ReportTables.patterns(survey, shown))
                .section("Coverage", CoverageNotes.caveats(survey))
                .blank()
                .line(
                        Style.DIM,
                        "Add --verbose for every problem and table: big keys, hot keys, slots, tags, CPU and memory.");
    }
}
