package dev.rkshard.redact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rkshard.base.Nameless;
import dev.rkshard.base.Records;
import dev.rkshard.json.ReportJson;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.Channel;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Survey;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds a report by reflection, with a marker in every field that can hold a name, so that no new field is forgotten. */
class EveryNameTest {
    private static final String MARKER = "zq7marker";

    private record Forgotten(String client) {}

    private int planted;

    private String marker() {
        return MARKER + planted++;
    }

    private Object fill(Type generic, RecordComponent field) {
        if (generic instanceof ParameterizedType container) {
            Type[] of = container.getActualTypeArguments();
            return container.getRawType() == List.class
                    ? List.of(fill(of[0], field))
                    : Map.of(fill(of[0], field), fill(of[1], field));
        }
        Class<?> type = (Class<?>) generic;
        Map<Class<?>, Supplier<Object>> leaves = new HashMap<>(Map.of(
                KeyName.class, () -> KeyName.utf8("user:" + marker()),
                HashTag.class, () -> HashTag.parse(marker()),
                KeyPattern.class, () -> KeyPattern.parse(marker() + ":<id>"),
                KeyFilter.class, () -> new KeyFilter(marker() + ":*"),
                Glob.class, () -> Glob.parse(marker() + ":*"),
                Text.class, () -> Text.of("See ", KeyName.utf8(marker()), " ", Text.argument(HashTag.parse(marker()))),
                String.class, () -> field.isAnnotationPresent(Nameless.class) ? "plain" : "Refused '" + marker() + "'.",
                Instant.class, () -> Instant.EPOCH,
                SlotSet.class, () -> SlotSet.ALL));
        leaves.put(Channel.class, () -> Channel.parse(marker()));
        leaves.put(Label.class, () -> Label.of(marker()));
        Stream.of(1, 1L, 1.0, true).forEach(value -> leaves.put(value.getClass(), () -> value));
        Supplier<Object> leaf = leaves.get(MethodType.methodType(type).wrap().returnType());
        if (leaf != null) {
            return leaf.get();
        }
        return type.isEnum() ? type.getEnumConstants()[0] : fill(type);
    }

    private <T> T fill(Class<T> record) {
        return Records.build(record, field -> fill(field.getGenericType(), field));
    }

    private static String json(Report report) throws IOException {
        StringWriter json = new StringWriter();
        ReportJson.write(report, json);
        return json.toString();
    }

    private Report plain() {
        Report filled = fill(Report.class);
        return new Report(filled.verdict(), filled.sizing(), false, filled.codes(), filled.findings(), filled.survey());
    }

    @Test
    void noMarkerSurvives() throws IOException {
        Report plain = plain();
        assertThat(json(plain))
                .contains(IntStream.range(0, planted).mapToObj(i -> MARKER + i).toList());

        assertThat(json(new Redactor(List.of()).report(plain))).doesNotContain(MARKER);
    }

    @Test
    void norInAReportThatWasSaved(@TempDir Path folder) throws IOException {
        Report saved = ReportJson.read(Files.writeString(folder.resolve("plain.json"), json(plain())));

        assertThat(json(new Redactor(List.of()).report(saved))).doesNotContain(MARKER);
    }

    @Test
    void aStringThatSaysNothingOfItsContentIsRefused() {
        Placeholders placeholders = new Placeholders();
        Secrets secrets = new Secrets(new Vocabulary(List.of()));
        RedactedCopy copy = new RedactedCopy(
                new Names(secrets, placeholders, fill(Survey.class)), new Prose(secrets, placeholders, Set.of()));

        assertThatThrownBy(() -> copy.of(new Forgotten("worker"))).hasMessageContaining("Forgotten.client");
    }
}
