/** Reports for pull requests and job summaries. */
@NullMarked
package dev.rkshard.report.markdown;

import org.jspecify.annotations.NullMarked;
