package dev.rkshard.report;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds a record that was read from a file to its declared nullness, which Jackson knows nothing of. */
final class Completeness {
    private static final ClassValue<RecordComponent[]> COMPONENTS = new ClassValue<>() {
        @Override
        protected RecordComponent[] computeValue(Class<?> type) {
            RecordComponent[] components = type.getRecordComponents();
            Arrays.stream(components)
                    .forEach(component -> component.getAccessor().setAccessible(true));
            return components;
        }
    };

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
            for (RecordComponent component : COMPONENTS.get(value.getClass())) {
                Object part = read(component, value);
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

    private static @Nullable Object read(RecordComponent component, Object owner) {
        try {
            return component.getAccessor().invoke(owner);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
