package dev.rkshard.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonMappingException;
import dev.rkshard.base.Failure;
import dev.rkshard.base.Printable;
import dev.rkshard.files.TextFile;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;

/** Reads a document that rkshard saved, and says what is wrong with one that it cannot read. */
public final class JsonFile {
    private static final int MAX_BYTES = 64 << 20;
    /** The outline skips strings, so only a number or a name can be long in it. */
    private static final JsonFactory OUTLINE = JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxStringLength(1 << 16).build())
            .build();

    private static final int LONGEST_TAIL = 1024;

    private record Outline(long version, boolean recognised) {}

    private final Path file;
    private final String what;
    private final TextFile text;

    private JsonFile(Path file, String what) {
        this.file = file;
        this.what = what;
        this.text = TextFile.of(file, "an rkshard " + what, MAX_BYTES).rereadable();
    }

    /**
     * Reads the file into a record, all of whose components that are not nullable must be there.
     *
     * @param what "report" or "plan"
     * @param telltale a field at the top that only this kind of document has
     */
    public static <T> T read(Path file, String what, String telltale, int newestVersion, Class<T> type) {
        JsonFile json = new JsonFile(file, what);
        Outline outline = json.text.read(in -> json.outline(in, telltale));
        if (outline.version > newestVersion) {
            throw Failure.usage(file + " comes from a newer rkshard (format version " + outline.version
                    + "; this one reads up to " + newestVersion + "). Upgrade rkshard to read it.");
        }
        if (outline.version < 1 || !outline.recognised) {
            throw Failure.usage(file + " is JSON, but not an rkshard " + what + ": it has no "
                    + (outline.version < 1 ? "schemaVersion" : telltale) + ".");
        }
        return json.text.read(in -> json.bind(in, type));
    }

    private <T> T bind(InputStream in, Class<T> type) throws IOException {
        try {
            T document = Json.MAPPER.readValue(in, type);
            String missing = Completeness.firstMissing(document);
            if (missing != null) {
                throw Failure.usage(file + " is a damaged " + what + ": " + missing + " is missing.");
            }
            return document;
        } catch (JsonMappingException e) {
            String field = e.getPath().stream()
                    .map(step -> step.getFieldName() != null ? "." + step.getFieldName() : "[" + step.getIndex() + "]")
                    .collect(Collectors.joining());
            String shown = field.isEmpty() ? "a field" : Printable.of(field.substring(1));
            throw Failure.usage(
                    file + " is a damaged " + what + ": " + shown + " has a wrong value" + line(e) + ".", e);
        } catch (JsonProcessingException e) {
            throw notOurs("it is not JSON text", e);
        } catch (OutOfMemoryError e) {
            // Its outline is that of the real thing, and what that takes cannot be told from its length.
            String advice = "If it is an rkshard " + what + ", allow more with JAVA_OPTS=-Xmx1g.";
            throw Failure.usage(file + " is too large for this heap. " + advice, e);
        }
    }

    /** One pass that builds nothing, so that the version is known before any field is held against it. */
    private Outline outline(InputStream content, String telltale) throws IOException {
        long version = -1;
        boolean recognised = false;
        boolean opened = false;
        try (JsonParser in = OUTLINE.createParser(content)) {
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
            throw notOurs("it is nested too deeply, or holds too long a value", e);
        } catch (CharConversionException e) {
            throw notOurs("it is not JSON text", e);
        } catch (JsonProcessingException e) {
            if (!opened) {
                throw notOurs("it is not JSON", e);
            }
            String fault = String.valueOf(e.getOriginalMessage()).contains("end-of-input") || endsInsideAValue(e)
                    ? " is cut short: it ends in the middle of the " + what
                    : " is not valid JSON" + line(e);
            throw Failure.usage(file + fault + ".", e);
        }
        return new Outline(version, recognised);
    }

    /** Jackson calls a {@code tr} or {@code 1.} at the very end a bad token rather than the end of its input. */
    private boolean endsInsideAValue(JsonProcessingException e) {
        long offset = e.getLocation() == null ? -1 : e.getLocation().getByteOffset();
        return offset >= 0
                && text.read(in -> {
                    IOUtils.skip(in, offset);
                    byte[] rest = in.readNBytes(LONGEST_TAIL);
                    return rest.length < LONGEST_TAIL && new String(rest, ISO_8859_1).matches("[\\w.+-]*\\s*");
                });
    }

    private Failure notOurs(String why, IOException cause) {
        return Failure.usage(file + " is not an rkshard " + what + ": " + why + ".", cause);
    }

    private static String line(JsonProcessingException e) {
        return e.getLocation() == null || e.getLocation().getLineNr() < 1
                ? ""
                : " at line " + e.getLocation().getLineNr();
    }
}
