"""Each decision as one sentence: the day, the numbers, and what happens next."""

from abtransforms.checks.base import Row
from abtransforms.decision.evidence import LEAST_EVENTS
from abtransforms.phrases import chance, counted, lift, progress


def reason(row: Row) -> str:
    """The sentence for a row of `rule.decisions`."""
    return f"Day {progress(row)}: {WORDINGS[row['decision']](row)}."


def _invalid(row: Row) -> str:
    first, *others = row["failed_checks"]
    also = f" (as did {', '.join(others)})" if others else ""
    return f"the {first} check failed{also}: {row['failure']}"


def _too_early(row: Row) -> str:
    if row["hint"] and not row["expected_events"]:
        return f"there is nothing to judge yet: {row['hint']}"
    if row["has_data"]:
        return f"{_standing(row)}, but no decision is made before day {row['min_days']}; {_keep_running(row)}"
    return f"it is too early, as {_shortage(row)}; {_keep_running(row)}"


def _undecided(row: Row) -> str:
    if row["wins"] and not row["is_guarded"]:
        return f"{_win(row)}, but {_unguarded(row)}; {_keep_running(row)}"
    if row["wins"]:
        return f"{_win(row)}, but another challenger may be better still; {_keep_running(row)}"
    doubt = "with a look every day that can still be luck" if _has_crossed(row) else "nothing is clear yet"
    return f"{_standing(row)}, but {doubt}; {_keep_running(row)}"


def _ship(row: Row) -> str:
    is_close = row["running_p_best"] <= row["threshold"]
    close = ", though another challenger is close" if is_close else ""
    return f"{_win(row)}{close}; ship {row['leader']}"


def _keep_control(row: Row) -> str:
    if row["all_harmful"]:
        others = ", and every other challenger harms a guardrail too" if row["challengers"] > 1 else ""
        found = f"{row['harmful']} clearly harms the guardrail {row['harmed']}{_lift(row, 'harm_')}{others}"
    else:
        found = _losing(row, "clearly worse than")
    return f"{found}; stop the experiment and keep {row['control']}"


def _inconclusive(row: Row) -> str:
    if not row["has_data"]:
        found = f"the experiment ended with too little data, as {_shortage(row)}"
    elif row["wins"]:
        found = f"{_win(row)}, but {_unguarded(row)}"
    else:
        found = f"{_standing(row)}, but the experiment has ended without a clear winner"
    return f"{found}; keep {row['control']}, or test again with more units"


def _has_crossed(row: Row) -> bool:
    return bool(row["crossed_variant"] == row["leader"])


def _standing(row: Row) -> str:
    if row["leader"] == row["control"]:
        verb = "losing to" if _has_crossed(row) else "behind"
        return f"{_losing(row, verb)}, and {row['control']} {_chance(row)}"
    return f"{row['leader']} leads on {row['metric']}{_lift(row)} and {_chance(row)}{_out(row)}"


def _win(row: Row) -> str:
    beats = f"{row['leader']} clearly beats {row['control']} on {row['metric']}"
    return f"{beats}{_lift(row)} and {_chance(row)}{_out(row)}"


def _losing(row: Row, verb: str) -> str:
    gap, against = _lift(row, "rival_"), f"{verb} {row['control']} on {row['metric']}"
    if row["rivals"] == 1:
        return f"{row['rival']} is {against}{gap}{_out(row)}"
    return f"the challengers are {against}, even {row['rival']}{gap}{_out(row)}"


def _out(row: Row) -> str:
    return f", with {row['harmful']} out for harming {row['harmed']}" if row["harmful"] else ""


def _unguarded(row: Row) -> str:
    return f"a guardrail has only {row['guardrail_units']:,} of the {row['min_units']:,} units that it needs"


def _shortage(row: Row) -> str:
    metric, fewest = row["metric"], row["fewest_units"]
    if not row["challengers"]:
        return "no challenger has been given traffic"
    if not fewest and row["day_number"] <= row["wait_days"]:
        return f"no unit has completed the window of {metric}"
    if fewest < row["min_units"]:
        return f"{row['smallest']} has {fewest:,} of the {row['min_units']:,} units that it needs on {metric}"
    if row["expected_events"] < LEAST_EVENTS:
        expected = int(row["expected_events"] * 10) / 10
        return f"{row['smallest']} can expect {expected:g} units with {metric} and needs {LEAST_EVENTS}"
    return f"the values of {metric} do not vary"


def _keep_running(row: Row) -> str:
    days = row["days_needed"]
    if days is None and (row["decision"] == "too_early" or row["wins"]):
        return "keep running"
    if days is None:
        return "keep running or set an `end`, as at this pace it would take over a year to tell"
    if row["day_number"] + days == row["planned_days"]:
        return f"keep running for {counted(days, 'more day')}, to the end"
    return f"keep running for about {counted(days, 'more day')}"


def _lift(row: Row, prefix: str = "") -> str:
    values = [row[prefix + name] for name in ("lift", "lift_low", "lift_high")]
    if None in values:
        return ""
    middle, low, high = map(lift, values)
    goal = "; lower is better" if row["goal"] == "minimize" and prefix != "harm_" else ""
    return f" ({middle}, 95% interval {low} to {high}{goal})"


def _chance(row: Row) -> str:
    return f"is {chance(row['running_p_best'])} likely to be the best"


WORDINGS = {
    "invalid": _invalid,
    "too_early": _too_early,
    "keep_running": _undecided,
    "ship": _ship,
    "keep_control": _keep_control,
    "inconclusive": _inconclusive,
}
