package dev.rkshard.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.limits.Limit;
import dev.rkshard.rules.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Keeps docs/findings.md in step with the code. */
class FindingsReferenceTest {
    private static String page() throws IOException {
        return Files.readString(Path.of("docs/findings.md"));
    }

    private static List<String> all(String regex, String text) {
        return Pattern.compile(regex, Pattern.MULTILINE)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    @Test
    void hasASectionWithARemedyForEachCodeAndNoOther() throws IOException {
        assertThat(all("^### `(.*)`$", page()))
                .containsExactlyInAnyOrderElementsOf(
                        Rules.codes().stream().map(FindingCode::toString).toList());
        assertThat(Arrays.stream(page().split("\n### ", -1)).skip(1))
                .allSatisfy(section -> assertThat(section).contains("**Fix.**"));
    }

    @Test
    void listsEachLimitWithItsDefault() throws IOException {
        assertThat(all("^(\\| `.*)$", page().substring(page().indexOf("## Limits"))))
                .containsExactlyElementsOf(Arrays.stream(Limit.values())
                        .map(limit -> "| `" + limit + "` | " + limit.defaultText()
                                + (limit.kind() == Limit.Kind.PERCENT ? "%" : "") + " | " + limit.description() + " |")
                        .toList());
    }

    @Test
    void theSectionsUseEveryLimit() throws IOException {
        String sections = page().substring(0, page().indexOf("## Limits"));

        assertThat(Limit.values()).allSatisfy(limit -> assertThat(sections).contains("`" + limit + "`"));
    }
}
