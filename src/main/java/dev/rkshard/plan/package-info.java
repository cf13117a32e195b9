/** What the planners share. Each is a pure function from what was measured to a remedy and its predicted effect. */
@NullMarked
package dev.rkshard.plan;

import org.jspecify.annotations.NullMarked;
