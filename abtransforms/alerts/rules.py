"""Which alerts an experiment's newest day adds to those that it has had."""

from collections.abc import Iterator, Sequence
from typing import Any

from abtransforms.alerts import texts
from abtransforms.alerts.news import News, Row

FINAL = ("ship", "keep_control", "inconclusive")


def judge(news: News, earlier: Sequence[Row]) -> tuple[list[dict[str, Any]], list[int]]:
    """The new alerts, and the ids of the earlier ones that this day resolves."""
    # Alerts from before the start belong to an earlier experiment of the same name.
    earlier = [alert for alert in earlier if alert["day"] >= news.experiment["first_day"]]
    standing = [alert for alert in earlier if alert["resolved_on"] is None]
    resolved = [alert for alert in standing if _is_over(alert, news)]
    # A check may fail anew once it has recovered. Everything else is said once.
    said = {
        (alert["kind"], alert["subject"], alert["variant"])
        for alert in earlier
        if alert["kind"] != "check_failed" or alert in standing
    }
    new = [
        {"kind": kind, "subject": subject, "variant": variant, "message": message}
        for kind, subject, variant, message in _candidates(news, resolved)
        if (kind, subject, variant) not in said
    ]
    place = {"experiment": news.decision["experiment"], "day": news.decision["day"]}
    return [place | alert for alert in new], [alert["alert_id"] for alert in resolved]


def _is_over(alert: Row, news: News) -> bool:
    if alert["kind"] == "decision":
        return (alert["subject"], alert["variant"]) != (news.decision["decision"], news.chosen)
    return alert["kind"] == "check_failed" and alert["subject"] not in news.failures


def _candidates(news: News, resolved: Sequence[Row]) -> Iterator[tuple[str, str | None, str | None, str]]:
    for alert in resolved:
        if alert["kind"] == "decision":
            yield "retracted", alert["subject"], alert["variant"], texts.retracted(news, alert)
    for check in news.failures:
        yield "check_failed", check, None, texts.check_failed(news, check)
    if news.decision["threshold_crossed"]:
        yield "threshold_crossed", None, news.decision["crossed_variant"], texts.threshold_crossed(news)
    if news.decision["decision"] in FINAL:
        yield "decision", news.decision["decision"], news.chosen, texts.decision(news)
