package dev.rkshard.cli;

import dev.rkshard.base.Units;
import dev.rkshard.cli.options.RedactOptions;
import dev.rkshard.cli.terminal.Invocation;
import dev.rkshard.cli.terminal.ProgressLine;
import dev.rkshard.gate.Gate;
import dev.rkshard.heat.TrafficCosts;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyId;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.limits.Limits;
import dev.rkshard.model.survey.KeyListener;
import dev.rkshard.model.survey.KeySample;
import dev.rkshard.model.survey.Survey;
import dev.rkshard.model.traffic.Traffic;
import dev.rkshard.report.LoadPreview;
import dev.rkshard.report.ReportTables;
import dev.rkshard.report.Style;
import dev.rkshard.report.TextDocument;
import dev.rkshard.rules.Rules;
import dev.rkshard.survey.ScanStart;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** What a scan says on stderr while its report is still to come: the load, a first verdict, and the big keys that it meets. */
final class ScanNews implements ScanStart, KeyListener {
    private static final int MOST_NAMED = 10;

    private final Invocation invocation;
    private final Gate gate;
    private final Limits limits;
    private final RedactOptions redaction;
    private final Set<KeyId> named = new HashSet<>();
    private final double lowestLimit;

    /** A short walk's report comes soon enough by itself. */
    private volatile boolean longWalk;

    ScanNews(Invocation invocation, Gate gate, Limits limits, RedactOptions redaction) {
        this.invocation = invocation;
        this.gate = gate;
        this.limits = limits;
        this.redaction = redaction;
        this.lowestLimit = limits.lowestSizeLimit();
    }

    @Override
    public void traffic(Traffic traffic) {
        TrafficCosts charged = TrafficCosts.of(traffic, slot -> null);
        invocation.say(LoadPreview.of(traffic, charged.nodes(), charged.costs(), limits, redaction::present));
    }

    @Override
    public boolean wantsSample() {
        return true;
    }

    @Override
    public void sample(Survey survey, Duration walk) {
        Report first = redaction.present(gate.withAccepted(Rules.judge(survey)));
        invocation.say(new TextDocument(false)
                .item(Style.PLAIN, "First verdict  ", first.verdict().toString())
                .item(Style.PLAIN, "ETA            ", "About " + Units.duration(walk) + " to read every key.")
                .blank());
        longWalk = true;
    }

    @Override
    public void key(String shard, KeySample sample) {
        if (longWalk && sample.size().weight() > lowestLimit && limits.isSurelyBig(sample.size())) {
            name(shard, sample.abbreviated());
        }
    }

    @Override
    public void sighted(String shard, KeySample sample) {
        key(shard, sample);
    }

    private synchronized void name(String shard, KeySample key) {
        if (named.size() > MOST_NAMED || !named.add(key.id())) {
            return;
        }
        KeySize size = key.size();
        KeyType type = size.type();
        String length = type == null || size.elements() == null || type.equals(KeyType.STRING)
                ? ""
                : ", " + Units.count(size.elements()) + " " + type.elementNoun();
        ProgressLine.sayAbove(
                invocation,
                named.size() > MOST_NAMED
                        ? "There are more big keys; the report will have them."
                        : "Big key on " + shard + ": " + ReportTables.name(redaction.present(key.key()), key.db())
                                + " (" + (type == null ? "" : type.name() + ", ") + ReportTables.bytes(size) + length
                                + ")");
    }

    @Override
    public void discard(String shard) {}
}
