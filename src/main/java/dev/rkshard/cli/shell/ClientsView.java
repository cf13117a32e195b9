package dev.rkshard.cli.shell;

import dev.rkshard.model.cost.ClientStats;
import dev.rkshard.report.CpuTables;
import dev.rkshard.report.Style;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "clients",
        aliases = "client",
        description = "List the clients, with their CPU, calls and connections.",
        footer = {"%nExamples:", "  clients", "  clients --sort buffers"})
final class ClientsView extends ReportView {
    @Option(
            names = "--sort",
            paramLabel = "cpu|calls|buffers|connections",
            description = "What to rank by. Default: cpu.")
    CpuTables.ClientOrder order = CpuTables.ClientOrder.CPU;

    @Override
    void show() {
        List<ClientStats> clients = survey.costs().clients();
        if (clients == null) {
            page.paragraph("Clients were not measured for this report.");
        } else {
            list("clients", order.sort(clients), CpuTables::clients);
            page.line(Style.DIM, "Calls and points are estimates, for all nodes together. A point is 1% of a core.");
        }
    }
}
