/** The judgement of a survey. */
@NullMarked
package dev.rkshard.model.findings;

import org.jspecify.annotations.NullMarked;
