package dev.rkshard.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.Template;
import dev.rkshard.json.Json;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.survey.Keyspace;
import dev.rkshard.report.Detail;
import dev.rkshard.report.Notable;
import java.io.StringReader;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** The report as one page that loads nothing else. Its content policy lets only its own script and style run. */
public final class HtmlReport {
    private static final int MOST_BYTES = 1_900_000;
    private static final int MOST_ROWS = 1024;

    private final Template template = Mustache.compiler()
            .emptyStringIsFalse(true)
            .withLoader(name -> new StringReader(resource(name + ".mustache")))
            .compile(resource("report.mustache"));
    private final String style = resource("report.css");
    private final String script = Stream.of(
                    "common.js", "flame.js", "slot-map.js", "treemap.js", "scatter.js", "tables.js")
            .map(HtmlReport::resource)
            .collect(Collectors.joining("\n"));

    private HtmlReport() {}

    /** Lists are as long as fits. They grow from short, since with long names the full page would not fit in memory. */
    public static String render(Report report, Detail detail) {
        HtmlReport html = new HtmlReport();
        SlotColumns slots = SlotColumns.of(report.survey());
        Keyspace listed = Notable.rows(report, detail);
        String fitting = html.render(report, listed, slots, 1);
        for (int rows = 2; rows <= MOST_ROWS; rows *= 2) {
            String longer = html.render(report, listed, slots, rows);
            if (longer.getBytes(UTF_8).length > MOST_BYTES) {
                break;
            }
            fitting = longer;
        }
        return fitting;
    }

    private String render(Report report, Keyspace listed, SlotColumns slots, int rows) {
        return template.execute(Map.ofEntries(
                entry("page", HtmlText.of(report, listed, rows)),
                // Without a <, nothing in the data can end its element or open a comment.
                entry("data", Json.line(ChartData.of(report, slots, rows)).replace("<", "\\u003c")),
                entry("style", style),
                entry("styleHash", hash(style)),
                entry("script", script),
                entry("scriptHash", hash(script))));
    }

    private static String hash(String source) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(source.getBytes(UTF_8));
            return "sha256-" + Base64.getEncoder().encodeToString(digest);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String resource(String name) {
        // A browser hashes its sources with plain line feeds, whatever a checkout made of them.
        return Uncheck.get(() -> IOUtils.toString(HtmlReport.class.getResource(name), UTF_8))
                .replace("\r\n", "\n");
    }
}
