package dev.rkshard.rules;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rkshard.model.findings.Finding;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Report;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.Slots;
import dev.rkshard.model.survey.KeyStats;
import dev.rkshard.model.survey.Keyspace;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The ids that findings are published under. The rules know a finding by a hash of its subject's name, against which
 * anyone could check a guess at a redacted name. A published id rests only on the slot, which reports show anyway, and on
 * ten bits of the rest, so very many names fit it. Findings that agree in both are numbered in the order of their names.
 */
public final class FindingIds {
    private static final int CHECKSUMS = 1024;
    private static final int FAMILY_CHECKSUMS = 64;

    private FindingIds() {}

    /** Takes a report as {@link Rules#judge} made it. */
    public static Report published(Report judged) {
        Keyspace keyspace = judged.survey().keyspace();
        Map<String, KeyStats> keys = new HashMap<>();
        keyspace.bigKeys().forEach(key -> keys.put(Draft.id(FindingCode.BIG_KEY, Draft.identity(key)), key));
        keyspace.hotKeys().forEach(key -> keys.put(Draft.id(FindingCode.HOT_KEY, Draft.identity(key)), key));

        Map<String, Integer> uses = new HashMap<>();
        Map<String, String> ids = new HashMap<>();
        judged.findings().stream()
                .sorted(Comparator.comparing(Finding::subject))
                .forEachOrdered(finding -> {
                    String outline = finding.code() + " " + outline(finding, keys.get(finding.id()));
                    ids.put(
                            finding.id(),
                            Draft.id(finding.code(), outline + " " + uses.merge(outline, 1, Integer::sum)));
                });
        return judged.withFindings(judged.findings().stream()
                .map(finding -> new Finding(
                        requireNonNull(ids.get(finding.id())),
                        finding.code(),
                        finding.severity(),
                        finding.about(),
                        finding.measure(),
                        finding.message(),
                        finding.advice(),
                        finding.command(),
                        ids.get(finding.causedBy()),
                        finding.diagnosis(),
                        finding.accepted()))
                .toList());
    }

    private static String outline(Finding finding, @Nullable KeyStats key) {
        return switch (finding.about().subjectKind()) {
            case KEY -> "key " + requireNonNull(key).db() + " " + key.slot() + " " + checksumOutsideTag(key.key());
            case TAG -> {
                KeyName tag = KeyName.parse(finding.subject());
                yield "tag " + finding.measure().unit() + " " + Slots.ofRange(tag.bytes(), 0, tag.length());
            }
            case PATTERN ->
                "pattern " + budgetAspect(finding) + " "
                        + weakChecksum(finding.subject().getBytes(UTF_8));
            case SLOT, SHARD -> finding.id();
        };
    }

    /** One budget can be broken in several ways at once. */
    private static String budgetAspect(Finding finding) {
        if (finding.code() != FindingCode.OVER_BUDGET) {
            return "";
        }
        boolean total = finding.id().equals(Draft.id(FindingCode.OVER_BUDGET, "total " + finding.subject()));
        return total ? "total" : finding.measure().unit().name();
    }

    /** The slot is a checksum of the hashed part already, and a second one would narrow a guess further. */
    private static int checksumOutsideTag(KeyName key) {
        KeyName tag = key.tag();
        if (tag == null) {
            // Only the family's name, and little of it, tells apart the keys that share a slot by chance.
            String family = new String(key.bytes(), ISO_8859_1).split("[^A-Za-z]", 2)[0];
            return weakChecksum(family.getBytes(ISO_8859_1)) % FAMILY_CHECKSUMS;
        }
        String rest =
                new String(key.bytes(), ISO_8859_1).replace("{" + new String(tag.bytes(), ISO_8859_1) + "}", "{}");
        return weakChecksum(rest.getBytes(ISO_8859_1));
    }

    /** Enough to tell a few names apart, and too little to single one out among many. */
    public static int weakChecksum(byte[] name) {
        CRC32 checksum = new CRC32();
        checksum.update(name);
        return (int) (checksum.getValue() % CHECKSUMS);
    }
}
