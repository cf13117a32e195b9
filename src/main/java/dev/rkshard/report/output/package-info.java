/** The formats, and which renderer writes each. */
@NullMarked
package dev.rkshard.report.output;

import org.jspecify.annotations.NullMarked;
