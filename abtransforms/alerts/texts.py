"""The words of each kind of alert, for someone who has not looked at the tables."""

from abtransforms.alerts.news import News, Row
from abtransforms.phrases import chance, progress, undated_reason

ADVICE = {
    "invalid": "invalid, so do not act on the results",
    "too_early": "too early to tell",
    "keep_running": "keep running",
    "ship": "ship {variant}",
    "keep_control": "keep {variant}",
    "inconclusive": "inconclusive",
}


def threshold_crossed(news: News) -> str:
    variant, metric = news.decision["crossed_variant"], news.decision["metric"]
    p_best = chance(news.results[variant]["p_best"])
    threshold = f"{news.experiment['threshold'] * 100:g}%"
    if variant == news.experiment["control"]:
        challengers = [name for name in news.results if name != variant]
        losers = f"{challengers[0]} is" if len(challengers) == 1 else "all challengers are"
        headline = f"{losers} losing on {metric}: {variant} is {p_best} likely to be the best"
    else:
        headline = f"{variant} is {p_best} likely to be the best on {metric}"
    return _message(news, f"{headline}, above the {threshold} threshold.", _numbers(news), _verdict(news))


def decision(news: News) -> str:
    advice = _advice(news.decision["decision"], news.chosen)
    return _message(news, f"the decision is in: {advice}.", _numbers(news), _why(news))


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
        _numbers(news),
        _verdict(news),
        "Follow the daily decisions from here: the same decision is not announced twice.",
    )


def _message(news: News, headline: str, *lines: str | None) -> str:
    row = news.decision
    opening = f"{row['experiment']}, day {progress(row)} ({row['day']}): {headline}"
    return "\n".join(filter(None, [opening, *lines]))


def _advice(decision: str, variant: str | None) -> str:
    return ADVICE[decision].format(variant=variant)


def _verdict(news: News) -> str:
    return f"Decision: {_advice(news.decision['decision'], news.chosen)}.\n{_why(news)}"


def _why(news: News) -> str:
    return f"Why: {undated_reason(news.decision)}"


def _numbers(news: News) -> str | None:
    """The control against the challenger that matters most."""
    control = news.results.get(news.experiment["control"])
    challengers = [row for row in news.results.values() if row is not control and row["mean"] is not None]
    if not challengers or not control or control["mean"] is None:
        return None
    row = max(challengers, key=lambda row: (row["variant"] == news.chosen, row["p_best"] or 0))
    return f"Observed {news.decision['metric']}: {_mean(row)} against {_mean(control)}."


def _mean(row: Row) -> str:
    mean = row["mean"]
    shown = (
        f"{mean:.2%}" if row["model"] == "beta" else f"{mean:,.0f}" if abs(mean) >= 1000 else f"{mean:.4g}"
    )
    return f"{shown} in {row['variant']} ({row['units']:,} units)"
