/** The report as one offline page. */
@NullMarked
package dev.rkshard.report.html;

import org.jspecify.annotations.NullMarked;
