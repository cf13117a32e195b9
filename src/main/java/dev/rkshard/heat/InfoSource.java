package dev.rkshard.heat;

import dev.rkshard.heat.source.InfoDelta;
import dev.rkshard.heat.source.NodeTraffic;
import dev.rkshard.heat.source.NodeWindow;
import dev.rkshard.heat.source.TrafficSource;
import dev.rkshard.model.traffic.Heat;
import dev.rkshard.model.traffic.Rates;

/** INFO's counters: the node's load, and its requests in total where no better source has counted them. */
record InfoSource(NodeWindow window) implements TrafficSource {
    @Override
    public Heat.Kind kind() {
        return Heat.Kind.INFO;
    }

    @Override
    public void addTo(NodeTraffic node) {
        InfoDelta info = window.soFar();
        if (!info.isKnown()) {
            node.unused(kind(), "INFO is not available to this user, or its counters were reset");
            return;
        }
        node.load = info.load();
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
