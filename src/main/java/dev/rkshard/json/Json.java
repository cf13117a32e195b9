package dev.rkshard.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.util.NameTransformer;
import dev.rkshard.model.cluster.Address;
import dev.rkshard.model.cost.MemoryLedger;
import dev.rkshard.model.findings.FindingCode;
import dev.rkshard.model.findings.Measure;
import dev.rkshard.model.keys.Channel;
import dev.rkshard.model.keys.Figures;
import dev.rkshard.model.keys.Glob;
import dev.rkshard.model.keys.HashTag;
import dev.rkshard.model.keys.KeyFilter;
import dev.rkshard.model.keys.KeyName;
import dev.rkshard.model.keys.KeyPattern;
import dev.rkshard.model.keys.KeySize;
import dev.rkshard.model.keys.KeyType;
import dev.rkshard.model.keys.Label;
import dev.rkshard.model.keys.SlotSet;
import dev.rkshard.model.keys.Text;
import dev.rkshard.model.survey.Margin;
import dev.rkshard.model.survey.ShardStats;
import dev.rkshard.model.traffic.Client;
import dev.rkshard.model.traffic.Rates;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How records map to JSON. Names are written in their text form and enums in kebab case. The parts in {@link #INLINED}
 * are written as fields of whatever holds them, which keeps the format flat and the model free of annotations.
 */
public final class Json {
    private static final Set<Class<?>> INLINED = Set.of(
            Rates.class,
            KeySize.class,
            ShardStats.Server.class,
            Measure.class,
            Figures.class,
            Margin.class,
            ShardStats.Accounts.class,
            MemoryLedger.class,
            Client.class);
    private static final MathContext PRECISION = new MathContext(6);

    /** Thread-safe, and slow to build. */
    public static final ObjectMapper MAPPER = JsonMapper.builder()
            .annotationIntrospector(new Inlining())
            .addModule(textForms())
            .enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private Json() {}

    /** Writes a document with a line for each field at the top and each item of its lists, which reads and diffs well. */
    public static void write(Object document, Writer out) throws IOException {
        MAPPER.writer(new RowPrinter()).writeValue(out, document);
        out.write('\n');
    }

    public static String line(Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static SimpleModule textForms() {
        SimpleModule module = new SimpleModule();
        asText(module, KeyName.class, KeyName::parse);
        asText(module, HashTag.class, HashTag::parse);
        asText(module, Channel.class, Channel::parse);
        asText(module, Label.class, Label::parse);
        asText(module, KeyFilter.class, KeyFilter::new);
        asText(module, Text.class, Text::saved);
        asText(module, FindingCode.class, FindingCode::new);
        asText(module, KeyPattern.class, KeyPattern::parse);
        asText(module, KeyType.class, KeyType::new);
        asText(module, SlotSet.class, SlotSet::parse);
        asText(module, Glob.class, Glob::parse);
        asText(module, Address.class, Address::parse);
        asText(module, Instant.class, Instant::parse);
        module.addSerializer(Figures.class, new FiguresJson.Out()).addDeserializer(Figures.class, new FiguresJson.In());
        JsonSerializer<Double> numbers = new JsonSerializer<>() {
            @Override
            public void serialize(Double value, JsonGenerator out, SerializerProvider provider) throws IOException {
                if (!Double.isFinite(value)) {
                    out.writeNull();
                } else if (value == Math.rint(value) || Math.abs(value) >= 1e5) {
                    out.writeNumber(Math.round(value));
                } else {
                    out.writeNumber(new BigDecimal(value, PRECISION).stripTrailingZeros());
                }
            }
        };
        return module.addSerializer(Double.class, numbers).addSerializer(double.class, numbers);
    }

    private static <T> void asText(SimpleModule module, Class<T> type, Function<String, T> parse) {
        module.addSerializer(type, com.fasterxml.jackson.databind.ser.std.ToStringSerializer.instance);
        module.addDeserializer(type, new JsonDeserializer<T>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                return parse.apply(context.readValue(in, String.class));
            }
        });
    }

    private static final class Inlining extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1L;

        @Override
        public @Nullable NameTransformer findUnwrappingNameTransformer(AnnotatedMember member) {
            return INLINED.contains(member.getRawType())
                    ? NameTransformer.NOP
                    : super.findUnwrappingNameTransformer(member);
        }
    }

    private static final class RowPrinter extends DefaultPrettyPrinter {
        private static final long serialVersionUID = 1L;
        private static final int DEEPEST_LINE = 2;

        RowPrinter() {
            super(Separators.createDefaultInstance()
                    .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                    .withArrayEmptySeparator("")
                    .withObjectEmptySeparator(""));
            Indenter indenter = new DefaultIndenter("  ", "\n") {
                private static final long serialVersionUID = 1L;

                @Override
                public void writeIndentation(JsonGenerator out, int level) throws IOException {
                    if (out.getOutputContext().getNestingDepth() <= DEEPEST_LINE) {
                        super.writeIndentation(out, level);
                    } else {
                        out.writeRaw(' ');
                    }
                }
            };
            indentArraysWith(indenter);
            indentObjectsWith(indenter);
        }

        @Override
        public DefaultPrettyPrinter createInstance() {
            return new RowPrinter();
        }
    }
}
