package dev.rkshard.json;

import dev.rkshard.base.Records;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds a record that was read from a file to its declared nullness, which Jackson knows nothing of. */
final class Completeness {
    private Completeness() {}

    /** The path of the first null that must not be one, or null. */
    static @Nullable String firstMissing(Object value) {
        if (value instanceof Map<?, ?> map) {
            return firstMissing(map.values());
        }
        if (value instanceof Collection<?> items) {
            for (Object item : items) {
                String missing = item == null ? "an item" : firstMissing(item);
                if (missing != null) {
                    return missing;
                }
            }
        } else if (value instanceof Record) {
            for (RecordComponent component : Records.components(value.getClass())) {
                Object part = Records.read(component, value);
                if (part == null && !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
                    return component.getName();
                }
                String missing = part == null ? null : firstMissing(part);
                if (missing != null) {
                    return missing + " in " + component.getName();
                }
            }
        }
        return null;
    }
}
