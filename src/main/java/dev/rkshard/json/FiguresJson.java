package dev.rkshard.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.util.NameTransformer;
import dev.rkshard.model.keys.Figure;
import dev.rkshard.model.keys.Figures;
import java.io.IOException;

/** A key's figures as fields of the key itself. One that an older report lacks is unknown. */
final class FiguresJson {
    private FiguresJson() {}

    static final class Out extends JsonSerializer<Figures> {
        @Override
        public boolean isUnwrappingSerializer() {
            return true;
        }

        @Override
        public void serialize(Figures figures, JsonGenerator out, SerializerProvider provider) throws IOException {
            for (Figure figure : Figure.values()) {
                provider.defaultSerializeField(figure.field(), figures.get(figure), out);
            }
        }
    }

    static final class In extends JsonDeserializer<Figures> {
        /** Jackson takes another instance as the sign that it can read the fields of its holder. */
        @Override
        public JsonDeserializer<Figures> unwrappingDeserializer(NameTransformer unwrapper) {
            return new In();
        }

        @Override
        public Figures deserialize(JsonParser in, DeserializationContext context) throws IOException {
            JsonNode fields = context.readTree(in);
            Figures figures = Figures.NONE;
            for (Figure figure : Figure.values()) {
                if (fields.hasNonNull(figure.field())) {
                    figures = figures.with(figure, context.readTreeAsValue(fields.get(figure.field()), Double.class));
                }
            }
            return figures;
        }
    }
}
