/** Plans and key profiles as text, and slot moves as a shell script. */
@NullMarked
package dev.rkshard.report.plan;

import org.jspecify.annotations.NullMarked;
