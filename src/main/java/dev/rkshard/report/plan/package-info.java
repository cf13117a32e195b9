/** Plans and key profiles as documents, and plans as files. */
@NullMarked
package dev.rkshard.report.plan;

import org.jspecify.annotations.NullMarked;
