"""The published tables that a run computes anew for each running experiment."""

from abtransforms.schemas.table import DAY, EXPERIMENT, LEVEL, METRIC, SEGMENT, VARIANT, Column, Table

STATISTICS = (
    Column("role", "text", "primary, secondary or guardrail."),
    Column("goal", "text", "maximize or minimize: which way is better."),
    Column("is_control", "boolean", "Whether the other variants are compared with this one."),
    Column("units", "bigint", "Units counted in this metric so far."),
    Column("total", "double", "The sum of their values, as observed."),
    Column("mean", "double", "total / units; for a ratio, total / denominator_total."),
    Column("variance", "double", "The sample variance of the units' values."),
    Column("denominator_total", "double", "For a ratio, the sum of its denominator."),
    Column("cap", "double", "The cap on a unit's value that was used on this day."),
    Column("variance_removed", "double", "The share of the variance that CUPED removed."),
    Column("posterior_mean", "double", "The posterior expectation of the variant's mean."),
    Column("mean_low", "double", "The lower end of the mean's central 95% interval."),
    Column("mean_high", "double", "The upper end of the mean's central 95% interval."),
    Column("p_best", "double", "The probability that this variant has the best mean of all."),
    Column("p_beats_control", "double", "The probability that its mean is better than the control's."),
    Column("expected_loss", "double", "What choosing it is expected to cost per unit, against the best."),
    Column("lift", "double", "The posterior median of (mean - control's) / |control's|."),
    Column("lift_low", "double", "The lower end of the lift's central 95% interval."),
    Column("lift_high", "double", "The upper end of the lift's central 95% interval."),
    Column("model", "text", "The posterior's family: beta, gamma or student_t."),
    Column("prior_alpha", "double", "The Beta prior's alpha."),
    Column("prior_beta", "double", "The Beta prior's beta."),
    Column("prior_shape", "double", "The Gamma prior's shape."),
    Column("prior_rate", "double", "The Gamma prior's rate."),
    Column("posterior_alpha", "double", "The Beta posterior's alpha."),
    Column("posterior_beta", "double", "The Beta posterior's beta."),
    Column("posterior_shape", "double", "The Gamma posterior's shape."),
    Column("posterior_rate", "double", "The Gamma posterior's rate."),
    Column("posterior_degrees", "double", "The Student t posterior's degrees of freedom."),
    Column("posterior_centre", "double", "The Student t posterior's centre."),
    Column("posterior_scale", "double", "The Student t posterior's scale."),
)

DAILY_RESULTS = Table(
    "daily_results",
    "Cumulative totals and posteriors: one row per experiment, metric, variant and day.",
    (EXPERIMENT, METRIC, VARIANT, DAY),
    STATISTICS,
)

SEGMENT_RESULTS = Table(
    "segment_results",
    "Exploratory results by segment: one row per experiment, metric, segment, level, variant and day.",
    (EXPERIMENT, METRIC, SEGMENT, LEVEL, VARIANT, DAY),
    (*STATISTICS, Column("srm_p_value", "double", "The p-value of this level's split against the plan.")),
)

CALLS_FOR_ACTION = ("invalid", "ship", "keep_control", "inconclusive")
URGENCY = (*CALLS_FOR_ACTION, "keep_running", "too_early")  # every decision, the most pressing first

DAILY_DECISIONS = Table(
    "daily_decisions",
    "What to do: one row per experiment and day.",
    (EXPERIMENT, DAY),
    (
        Column("decision", "text", "invalid, too_early, keep_running, ship, keep_control or inconclusive."),
        Column("reason", "text", "Why, and what happens next, in one sentence."),
        Column("day_number", "bigint", "Days since the start, which is day 1."),
        Column("planned_days", "bigint", "The number of the last day, if the experiment has an end."),
        Column("days_needed", "bigint", "An estimate of the days that a running experiment still needs."),
        Column("metric", "text", "The primary metric."),
        Column("leader", "text", "The best variant that is still in the running."),
        Column("p_best", "double", "The leader's probability to be best."),
        Column("lift", "double", "The leader's lift over the control."),
        Column("lift_low", "double", "The lower end of that lift's central 95% interval."),
        Column("lift_high", "double", "The upper end of that lift's central 95% interval."),
        Column("expected_loss", "double", "The leader's expected loss."),
        Column("threshold_crossed", "boolean", "Whether a p_best is above the threshold, on sound data."),
        Column("crossed_variant", "text", "The variant whose p_best is above the threshold."),
        Column("units", "bigint", "Units exposed so far, without crossovers."),
        Column("crossover_units", "bigint", "Units left out because they saw two variants."),
        Column("srm_p_value", "double", "The p-value of the units' split against the plan."),
        Column("srm_failed", "boolean", "Whether the split fails the sample-ratio check."),
    ),
)

DAILY_CHECKS = Table(
    "daily_checks",
    "The health of the data: one row per experiment, day and check.",
    (EXPERIMENT, DAY, Column("check_name", "text", "Which check.")),
    (
        Column("status", "text", "pass, warn or fail. A failure makes the decision invalid."),
        Column("value", "double", "The number that the check compares with its limits."),
        Column("detail", "text", "What was found and, unless it passed, what to do."),
    ),
)

DAILY_TRAFFIC = Table(
    "daily_traffic",
    "Exposed units against the plan: one row per experiment, variant and day.",
    (EXPERIMENT, VARIANT, DAY),
    (
        Column("new_units", "bigint", "Units that entered on this day."),
        Column("units", "bigint", "Units exposed so far, without crossovers."),
        Column("planned_share", "double", "The variant's planned share of this day's new units."),
    ),
)

NEXT_ALLOCATION = Table(
    "next_allocation",
    "The split to serve next: one row per experiment and variant.",
    (EXPERIMENT, VARIANT),
    (
        Column("weight", "double", "The variant's share of new units. An experiment's weights sum to 1."),
        Column("serve_from", "date", "The day from whose start these weights are meant to be served."),
    ),
)

COMPUTED = (DAILY_RESULTS, SEGMENT_RESULTS, DAILY_DECISIONS, DAILY_CHECKS, DAILY_TRAFFIC, NEXT_ALLOCATION)
