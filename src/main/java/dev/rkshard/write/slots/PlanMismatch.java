package dev.rkshard.write.slots;

import dev.rkshard.base.ExitCode;
import dev.rkshard.base.Failure;

/** The cluster is not as the plan has it. During a failover that can seem so for a moment. */
final class PlanMismatch extends Failure {
    private static final long serialVersionUID = 1L;

    PlanMismatch(String cause) {
        this(cause, "Run plan slots again.");
    }

    PlanMismatch(String cause, String remedy) {
        super(ExitCode.CHECK_FAILED, "The plan does not fit the cluster: " + cause + ". " + remedy, null);
    }
}
