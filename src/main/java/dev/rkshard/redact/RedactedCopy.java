package dev.rkshard.redact;

import dev.rkshard.base.Nameless;
import dev.rkshard.base.Records;
import dev.rkshard.base.Sentence;
import dev.rkshard.model.keys.Name;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Scope;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Copies any part of the model with its names hidden. It goes by types, and refuses what it does not know, so a new field
 * is either redacted or fails every test of redaction.
 */
record RedactedCopy(Names names, Prose prose) {
    <T extends Record> T of(T plain) {
        @SuppressWarnings("unchecked")
        Class<T> type = (Class<T>) plain.getClass();
        return Records.build(type, field -> {
            Object value = Records.read(field, plain);
            return value == null ? null : copy(value, field);
        });
    }

    private Object copy(Object value, RecordComponent field) {
        if (value instanceof Number
                || value instanceof Boolean
                || value instanceof Enum
                || value instanceof Instant
                || value instanceof SlotSet) {
            return value;
        }
        if (value instanceof Name name) {
            return names.hide(name);
        }
        if (value instanceof Text text) {
            return text.withNames(names::hide);
        }
        if (value instanceof Scope scope) {
            return Redactor.scope(scope);
        }
        if (value instanceof Record record) {
            return of(record);
        }
        if (value instanceof List<?> items) {
            return items.stream().map(item -> copy(item, field)).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            map.forEach((key, item) -> copy.put(copy(key, field), copy(item, field)));
            return copy;
        }
        Sentence sentence = field.getAnnotation(Sentence.class);
        if (value instanceof String words && sentence != null) {
            return sentence.byPerson() ? prose.reason(words) : prose.message(words);
        }
        if (value instanceof String && field.isAnnotationPresent(Nameless.class)) {
            return value;
        }
        throw new IllegalStateException(field.getDeclaringRecord().getSimpleName() + "." + field.getName()
                + " may hold a name. Give it the type of one, or mark it @Nameless or @Sentence.");
    }
}
