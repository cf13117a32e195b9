package dev.rkshard.cli.options;

import dev.rkshard.base.Failure;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Explains a command line that could not be parsed, without repeating anything that may be a password. */
final class UsageErrors {
    private UsageErrors() {}

    static String explain(CommandLine.ParameterException error, String[] arguments) {
        String message = String.valueOf(error.getMessage());
        if (error instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            message = unmatched(unmatched);
        } else if (error.getCause() instanceof Failure cause) {
            message = (error.getArgSpec() instanceof OptionSpec option ? option.longestName() + ": " : "")
                    + cause.getMessage();
        }
        for (int i = 0; i < arguments.length; i++) {
            boolean secret = i > 0 && arguments[i - 1].matches("--pass|-a");
            if (secret || arguments[i].matches("(?s)--pass=.+|-a.+|.*://.*@.*")) {
                message = message.replace("'" + arguments[i] + "'", "'...'");
            }
        }
        return message.replaceFirst("(?<![.?])$", ".") + " See '"
                + error.getCommandLine().getCommandSpec().qualifiedName() + " --help'.";
    }

    /** Only the first is named: what follows a misspelt --pass is the password. */
    private static String unmatched(CommandLine.UnmatchedArgumentException error) {
        String first = error.getUnmatched().get(0);
        String hint = error.getSuggestions().isEmpty()
                ? ""
                : " Did you mean " + error.getSuggestions().stream().limit(3).collect(Collectors.joining(" or ")) + "?";
        if (first.startsWith("-")) {
            String name =
                    first.startsWith("--") ? first.split("=", -1)[0] : first.substring(0, Math.min(2, first.length()));
            return "Unknown option '" + name + "'." + hint;
        }
        if (!error.getCommandLine().getSubcommands().isEmpty()) {
            return "Unknown command '" + first + "'." + hint;
        }
        return "There is an argument that belongs to no option"
                + (first.matches("[\\w.-]+:\\d+") ? "; an address goes after --cluster." : ".");
    }
}
