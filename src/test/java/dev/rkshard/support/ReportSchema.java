package dev.rkshard.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The published JSON Schema, closed to unknown fields so that it cannot fall behind the code. */
public final class ReportSchema {
    private static final JsonSchema SCHEMA = load();

    private ReportSchema() {}

    public static JsonNode check(JsonNode report) {
        assertThat(SCHEMA.validate(report).stream().limit(5)).isEmpty();
        return report;
    }

    private static JsonSchema load() {
        try {
            JsonNode schema = new ObjectMapper()
                    .readTree(Path.of("docs/report.schema.json").toFile());
            Stream.concat(Stream.of(schema), Nodes.list(schema.get("$defs")).stream())
                    .forEach(type -> ((ObjectNode) type).put("additionalProperties", false));
            return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                    .getSchema(schema);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
