/** Reads what the split planner needs to know from a running cluster. */
@NullMarked
package dev.rkshard.inspect.split;

import org.jspecify.annotations.NullMarked;
