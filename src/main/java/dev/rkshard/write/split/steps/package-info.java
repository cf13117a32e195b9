/** One class for each step of the runbook in docs/split.md, and the watches that they set. */
@NullMarked
package dev.rkshard.write.split.steps;

import org.jspecify.annotations.NullMarked;
