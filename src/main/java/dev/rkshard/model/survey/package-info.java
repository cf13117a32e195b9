/** All that was measured, before any judgement. */
@NullMarked
package dev.rkshard.model.survey;

import org.jspecify.annotations.NullMarked;
