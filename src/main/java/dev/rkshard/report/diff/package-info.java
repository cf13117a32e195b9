/** Renders the difference between two reports. */
@NullMarked
package dev.rkshard.report.diff;

import org.jspecify.annotations.NullMarked;
