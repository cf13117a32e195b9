package dev.rkshard.heat.source;

import dev.rkshard.model.survey.Scope;
import dev.rkshard.redis.Cluster;

/** What all the nodes of a cluster are sampled with. */
public record SamplingSetup(Cluster cluster, HeatMode mode, Scope scope, CommandTable commands, int nodes) {}
