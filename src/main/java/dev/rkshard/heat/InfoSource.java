package dev.rkshard.heat;

import dev.rkshard.heat.source.InfoDelta;
import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.OwnLoad;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.NodeWork;
import dev.rkshard.model.traffic.Rates;
import dev.rkshard.redis.NodeFailure;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.ServerInfo;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** INFO's counters: the node's load, and its requests in total where no better source has counted them. */
final class InfoSource implements TrafficSource {
    private static final String MESSAGES = "cluster_stats_messages_";

    private final NodeWindow window;
    private @Nullable ServerInfo busBefore;
    private double busSince;
    private NodeWork.Bus bus = NodeWork.Bus.NONE;

    InfoSource(NodeWindow window) {
        this.window = window;
    }

    @Override
    public Heat.Kind kind() {
        return Heat.Kind.INFO;
    }

    @Override
    public double during(double seconds) {
        if (busBefore == null
                && window.setup.cluster().topology().cluster()
                && window.isWorking()
                && window.hasRoomFor(0)) {
            busBefore = readBus();
            busSince = window.soFar().seconds();
        }
        return seconds;
    }

    @Override
    public void end() {
        if (busBefore != null) {
            double seconds = window.soFar().seconds();
            InfoDelta delta = new InfoDelta(busBefore, readBus(), 1, OwnLoad.NONE);
            double toWindow = seconds / Math.max(0.1, seconds - busSince);
            bus = new NodeWork.Bus(
                    toWindow * (delta.growth(MESSAGES + "sent") + delta.growth(MESSAGES + "received")),
                    toWindow
                            * (delta.growth(MESSAGES + "publish_sent") + delta.growth(MESSAGES + "publishshard_sent")));
        }
    }

    /** Only CLUSTER INFO counts what passes between nodes. */
    private ServerInfo readBus() {
        try {
            return ServerInfo.of(window.connection(), window.connection().call(ReadCommand.CLUSTER_INFO));
        } catch (NodeFailure e) {
            // Their time is then part of the remainder.
            return new ServerInfo(Map.of());
        }
    }

    @Override
    public void addTo(NodeTraffic node) {
        InfoDelta info = window.soFar();
        if (!info.isKnown()) {
            node.unused(kind(), "INFO is not available to this user, or its counters were reset");
            return;
        }
        node.load = info.load();
        node.bus = bus;
        if (node.rates.opsPerSec() == null) {
            if (window.isIdle()) {
                node.rates = Rates.ZERO;
            } else if (info.countsEachCommand()
                    && window.coversEveryKey()
                    && window.calls().tellsRequests()) {
                node.rates = window.calls().leastRates(info.seconds());
            }
        }
        if (window.isMaster()) {
            node.used(kind(), null);
        }
    }
}
