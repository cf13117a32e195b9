package dev.rkshard;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.rkshard.redis.ReadCommand;
import dev.rkshard.redis.RedisCommand;
import java.net.Socket;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.rkshard");

    @ParameterizedTest
    @CsvSource({
        "files,model",
        "memory,model",
        "tally,model",
        "redis,model",
        "scan,model memory tally redis",
        "heat,model tally redis",
        "rdb,model memory tally redis",
        "rules,model plan",
        "json,model",
        "plan,model memory",
        "inspect,model tally redis scan plan",
        "gate,model json redact rules",
        "diff,model gate redact rules",
        "survey,model heat inspect memory plan rdb redis scan tally",
        "report,model json plan diff tally",
        "write,model memory redis plan heat",
        "demo,model redis",
        "watch,model report",
        "redact,model tally rules"
    })
    void packagesUseOnlyThoseBelowThem(String name, String allowed) {
        Set<String> permitted = Stream.concat(Stream.of(name, "files", "base"), Arrays.stream(allowed.split(" ", -1)))
                .collect(Collectors.toSet());
        assertThat(CLASSES.stream()
                        .filter(type -> name.equals(layerOf(type.getName())))
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> use.getTargetClass().getName().startsWith("dev.rkshard.")
                                && !permitted.contains(
                                        layerOf(use.getTargetClass().getName())))
                        .map(use -> use.getDescription()))
                .isEmpty();
    }

    @Test
    void theModelUsesNoOtherPackage() {
        classes()
                .that()
                .resideInAPackage("..rkshard.model..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("..rkshard.model..", "..rkshard.base..", "java..", "org.jspecify..")
                .check(CLASSES);
    }

    private static String layerOf(String className) {
        return className.split("\\.", -1)[2];
    }

    /** Joined into a string, a name would lose its type, and redaction would miss it. */
    @Test
    void rulesPutNamesIntoWordsOnlyThroughText() {
        noClasses()
                .that()
                .resideInAPackage("..rkshard.rules..")
                .and()
                .doNotHaveSimpleName("Topic")
                .should()
                .callMethod(StringBuilder.class, "append", Object.class)
                .orShould()
                .callMethod(String.class, "valueOf", Object.class)
                .orShould()
                .accessTargetWhere(DescribedPredicate.describe(
                        "the text form of a name",
                        access -> access.getName().matches("toString|formatted|format")
                                && !access.getTargetOwner().isEquivalentTo(StringBuilder.class)))
                .check(CLASSES);
    }

    @Test
    void onlyWriteAndDemoDefineCommandsOfTheirOwn() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..rkshard.write..", "..rkshard.demo..", "..rkshard.redis..")
                .should()
                .implement(RedisCommand.class)
                .check(CLASSES);
        classes()
                .that()
                .resideInAPackage("..rkshard.redis..")
                .and()
                .implement(RedisCommand.class)
                .should()
                .be(ReadCommand.class)
                .check(CLASSES);
    }

    @Test
    void onlyTheRedisPackageCanReachAServer() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..rkshard.redis..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("redis.clients..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Socket.class, java.nio.channels.SocketChannel.class)
                .check(CLASSES);
    }
}
