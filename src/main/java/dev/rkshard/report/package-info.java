/** The JSON format and the renderers. */
@NullMarked
package dev.rkshard.report;

import org.jspecify.annotations.NullMarked;
