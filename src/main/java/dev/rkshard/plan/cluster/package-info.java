/** Works out how many masters the data and traffic call for. */
@NullMarked
package dev.rkshard.plan.cluster;

import org.jspecify.annotations.NullMarked;
