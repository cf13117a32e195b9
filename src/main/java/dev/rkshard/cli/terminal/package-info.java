/** What a command has of the world around it: streams, prompts, progress and the shell's state. */
@NullMarked
package dev.rkshard.cli.terminal;

import org.jspecify.annotations.NullMarked;
