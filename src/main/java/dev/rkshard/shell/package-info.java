/** The interactive shell, and the commands that drill down into its current report. */
@NullMarked
package dev.rkshard.shell;

import org.jspecify.annotations.NullMarked;
