/** Predicts what giving keys other names would do. */
@NullMarked
package dev.rkshard.plan.rename;

import org.jspecify.annotations.NullMarked;
