/** Options that several commands share, and the parsing of a command line. */
@NullMarked
package dev.rkshard.cli.options;

import org.jspecify.annotations.NullMarked;
