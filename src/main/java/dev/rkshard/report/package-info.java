/** The JSON format, the document that people read, and how reports and diffs are laid out in it. */
@NullMarked
package dev.rkshard.report;

import org.jspecify.annotations.NullMarked;
