package dev.rkshard.base;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes any record apart and puts it together again, for the passes that must reach every field of the model. */
public final class Records {
    private record Shape(List<RecordComponent> components, Constructor<?> constructor) {}

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            List<RecordComponent> components = List.of(type.getRecordComponents());
            components.forEach(component -> component.getAccessor().setAccessible(true));
            Constructor<?> constructor = reflect(() -> type.getDeclaredConstructor(
                    components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new)));
            constructor.setAccessible(true);
            return new Shape(components, constructor);
        }
    };

    private Records() {}

    public static List<RecordComponent> components(Class<?> type) {
        return SHAPES.get(type).components;
    }

    public static @Nullable Object read(RecordComponent component, Object owner) {
        return reflect(() -> component.getAccessor().invoke(owner));
    }

    public static <T> T build(Class<T> type, Function<RecordComponent, @Nullable Object> value) {
        Object[] values = components(type).stream().map(value).toArray();
        return type.cast(reflect(() -> SHAPES.get(type).constructor.newInstance(values)));
    }

    private static <T> T reflect(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
