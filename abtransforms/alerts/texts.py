"""The words of each kind of alert, for someone who has not looked at the tables."""

from abtransforms.alerts.news import News, Row

ADVICE = {
    "invalid": "do not act on these results",
    "too_early": "too early to decide",
    "keep_running": "keep running",
    "ship": "ship {variant}",
    "keep_control": "keep {variant}",
    "inconclusive": "inconclusive",
}


def threshold_crossed(news: News) -> str:
    variant, metric = news.decision["crossed_variant"], news.decision["metric"]
    chance = _chance(news.results[variant]["p_best"])
    threshold = f"{news.experiment['threshold'] * 100:g}%"
    if variant == news.experiment["control"]:
        challengers = [name for name in news.results if name != variant]
        losers = f"{challengers[0]} is" if len(challengers) == 1 else "all challengers are"
        headline = f"{losers} losing on {metric}: {variant} has a {chance} chance of being best"
    else:
        headline = f"{variant} has a {chance} chance of being best on {metric}"
    return _message(news, f"{headline}, above the {threshold} threshold.", _numbers(news), _verdict(news))


def decision(news: News) -> str:
    advice = _advice(news.decision["decision"], news.chosen)
    return _message(news, f"the decision is in: {advice}.", news.decision["reason"], _numbers(news))


def check_failed(news: News, check: str) -> str:
    return _message(
        news,
        f"the {check.replace('_', ' ')} check failed.",
        news.failures[check],
        f"Decision: invalid. Do not act on the results ({news.decision['units']:,} units) until it passes.",
    )


def retracted(news: News, alert: Row) -> str:
    advice = _advice(alert["subject"], alert["variant"])
    return _message(
        news,
        f'the decision of {alert["day"]}, "{advice}", no longer holds.',
        _verdict(news),
        _numbers(news),
        "Follow the daily decisions from here: the same decision is not announced twice.",
    )


def _message(news: News, headline: str, *lines: str | None) -> str:
    row = news.decision
    day = f"day {row['day_number']}" + (f" of {row['planned_days']}" if row["planned_days"] else "")
    return "\n".join(filter(None, [f"{row['experiment']}, {day} ({row['day']}): {headline}", *lines]))


def _advice(decision: str, variant: str | None) -> str:
    return ADVICE[decision].format(variant=variant)


def _verdict(news: News) -> str:
    return f"Decision: {_advice(news.decision['decision'], news.chosen)}. {news.decision['reason']}"


def _numbers(news: News) -> str | None:
    """The control against the challenger that matters most."""
    control = news.results.get(news.experiment["control"])
    challengers = [row for row in news.results.values() if row is not control and row["mean"] is not None]
    if not challengers or not control or control["mean"] is None:
        return None
    row = max(challengers, key=lambda row: (row["variant"] == news.chosen, row["p_best"] or 0))
    text = f"{news.decision['metric']}: {_mean(row)} against {_mean(control)}"
    if None not in (row["lift"], row["lift_low"], row["lift_high"]):
        interval = f"{row['lift_low']:+.1%} to {row['lift_high']:+.1%}"
        text += f", a lift of {row['lift']:+.1%} (95% interval {interval})"
    return text + "."


def _mean(row: Row) -> str:
    mean = row["mean"]
    shown = (
        f"{mean:.2%}" if row["model"] == "beta" else f"{mean:,.0f}" if abs(mean) >= 1000 else f"{mean:.4g}"
    )
    return f"{shown} in {row['variant']} ({row['units']:,} units)"


def _chance(probability: float) -> str:
    return "99.9%+" if probability > 0.999 else f"{probability:.1%}"
