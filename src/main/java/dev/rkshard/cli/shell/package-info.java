/** The interactive shell, and the commands that drill down into its current report. */
@NullMarked
package dev.rkshard.cli.shell;

import org.jspecify.annotations.NullMarked;
