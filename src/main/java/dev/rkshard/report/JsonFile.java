package dev.rkshard.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonMappingException;
import dev.rkshard.model.ExitCode;
import dev.rkshard.model.Failure;
import dev.rkshard.model.KeyName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** Reads a document that rkshard saved, and says what is wrong with one that it cannot read. */
public final class JsonFile {
    private static final int MAX_BYTES = 64 << 20;

    private JsonFile() {}

    /**
     * Reads the file into a record, all of whose components that are not nullable must be there.
     *
     * @param what "report" or "plan"
     * @param telltale a field at the top that only this kind of document has
     */
    public static <T> T read(Path file, String what, String telltale, int newestVersion, Class<T> type) {
        byte[] content;
        try (InputStream in = Files.newInputStream(file)) {
            content = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw Failure.file("read", file, e);
        }
        if (content.length > MAX_BYTES) {
            throw Failure.usage(file + " is over 64 MiB, too large for an rkshard " + what + ".");
        }
        try {
            checkOutline(file, content, what, telltale, newestVersion);
            T document = Json.MAPPER.readValue(content, type);
            String missing = Completeness.firstMissing(document);
            if (missing != null) {
                throw Failure.usage(file + " is a damaged " + what + ": " + missing + " is missing.");
            }
            return document;
        } catch (JsonMappingException e) {
            String field = e.getPath().stream()
                    .map(step -> step.getFieldName() != null ? "." + step.getFieldName() : "[" + step.getIndex() + "]")
                    .collect(Collectors.joining());
            throw new Failure(
                    ExitCode.USAGE,
                    file + " is a damaged " + what + ": "
                            + (field.isEmpty() ? "a field" : KeyName.printable(field.substring(1)))
                            + " has a wrong value" + line(e) + ".",
                    e);
        } catch (IOException e) {
            throw new Failure(ExitCode.USAGE, file + " is not an rkshard " + what + ": it is not JSON text.", e);
        }
    }

    /** One pass that builds nothing, so that the version is known before any field is held against it. */
    private static void checkOutline(Path file, byte[] content, String what, String telltale, int newestVersion)
            throws IOException {
        long version = -1;
        boolean recognised = false;
        boolean opened = false;
        try (JsonParser in = Json.MAPPER.createParser(content)) {
            JsonToken first = in.nextToken();
            if (first == null) {
                throw Failure.usage(file + " is empty, not an rkshard " + what + ".");
            }
            opened = first == JsonToken.START_OBJECT;
            while (opened && in.nextToken() == JsonToken.FIELD_NAME) {
                String field = in.currentName();
                recognised |= field.equals(telltale);
                in.nextToken();
                version = field.equals("schemaVersion") ? in.getValueAsLong(-1) : version;
                in.skipChildren();
            }
            if (opened && in.nextToken() != null) {
                throw Failure.usage(file + " holds more than one JSON document; an rkshard " + what + " is one.");
            }
        } catch (StreamConstraintsException e) {
            throw new Failure(
                    ExitCode.USAGE,
                    file + " is not an rkshard " + what + ": it is nested too deeply, or holds too long a value.",
                    e);
        } catch (JsonProcessingException e) {

            boolean atEnd =
                    String.valueOf(e.getOriginalMessage()).contains("end-of-input") || endsInsideAValue(e, content);
            throw new Failure(
                    ExitCode.USAGE,
                    !opened
                            ? file + " is not an rkshard " + what + ": it is not JSON."
                            : atEnd
                                    ? file + " is cut short: it ends in the middle of the " + what + "."
                                    : file + " is not valid JSON" + line(e) + ".",
                    e);
        }
        if (version > newestVersion) {
            throw Failure.usage(file + " comes from a newer rkshard (format version " + version
                    + "; this one reads up to " + newestVersion + "). Upgrade rkshard to read it.");
        }
        if (version < 1 || !recognised) {
            throw Failure.usage(file + " is JSON, but not an rkshard " + what + ": it has no "
                    + (version < 1 ? "schemaVersion" : telltale) + ".");
        }
    }

    /** Jackson calls a {@code tr} or {@code 1.} at the very end a bad token rather than the end of its input. */
    private static boolean endsInsideAValue(JsonProcessingException e, byte[] content) {
        long offset = e.getLocation() == null ? -1 : e.getLocation().getByteOffset();
        int rest = (int) Math.max(0, content.length - offset);
        return offset >= 0 && new String(content, content.length - rest, rest, ISO_8859_1).matches("[\\w.+-]*\\s*");
    }

    private static String line(JsonProcessingException e) {
        return e.getLocation() == null || e.getLocation().getLineNr() < 1
                ? ""
                : " at line " + e.getLocation().getLineNr();
    }
}
