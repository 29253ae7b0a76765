import logging
import time

import pytest

from abtransforms.alerts.sending import plain
from abtransforms.errors import InputError
from abtransforms.steps.pipeline import stages
from tests.published import edit, project, run, select, tables
from tests.receiver import SECRET, Receiver

WINNER = {"decision": "ship", "p_best": 0.99}
BOTH = ["Threshold crossed: checkout", "Decision: checkout"]


@pytest.fixture
def hook():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def other():
    with Receiver() as receiver:
        yield receiver.start()


def delivered(folder):
    return select(folder, "select count(delivered_at) from alerts")[0][0]


def test_alerts_arrive_once_and_in_order(tmp_path, other):
    stage = run(tmp_path, tables(**WINNER), [other.url, other.url])
    run(tmp_path, tables(**WINNER), [other.url])
    assert other.titles == BOTH
    sent = [(request["message"],) for request in other.received]
    assert sent == select(tmp_path, "select message from alerts order by alert_id")
    assert stage.figures == {"alerts_raised": 2, "deliveries_made": 2, "deliveries_pending": 0}
    assert delivered(tmp_path) == 2


def test_each_url_is_retried_apart_until_it_succeeds(tmp_path, hook, other):
    urls = [other.url, hook.url]
    [note] = run(tmp_path, tables(**WINNER), urls).notes
    assert "2 alerts did not reach URL 2" in note
    hook.start().answer = lambda request: 500
    assert run(tmp_path, urls=urls).notes == (note,)
    assert delivered(tmp_path) == 0
    hook.answer = lambda request: 200
    assert not run(tmp_path, urls=urls).notes
    assert hook.titles == other.titles == BOTH
    assert delivered(tmp_path) == 2
    assert select(tmp_path, "select attempts from deliveries order by 1") == [(1,), (1,), (1,), (3,)]


def test_a_slow_receiver_is_tried_three_times_a_run(tmp_path, hook):
    hook.start().answer = lambda request: time.sleep(0.3) or 504
    stage = run(tmp_path, tables(2, "abcdef", **WINNER), [hook.url + "?rto=0.1"])
    assert stage.figures["deliveries_pending"] == 12
    assert select(tmp_path, "select sum(attempts) from deliveries") == [(3,)]


def test_alerts_that_are_always_refused_hold_up_no_others(tmp_path, hook):
    hook.start().answer = lambda request: 200 if request["title"].endswith("d") else 400
    run(tmp_path, tables(2, "abcd", "ship"), [hook.url])
    run(tmp_path, urls=[hook.url])
    assert hook.titles == ["Decision: d"]


@pytest.mark.parametrize("first", [True, False])
def test_an_added_url_gets_only_new_alerts(tmp_path, hook, other, first):
    urls = [] if first else [hook.url]
    run(tmp_path, tables(p_best=0.99), urls)
    run(tmp_path, tables(**WINNER), [*urls, other.url])
    assert other.titles == ["Decision: checkout"]


@pytest.mark.parametrize(("age", "titles"), [(6, BOTH), (8, [])])
def test_a_corrected_url_inherits_recent_undelivered_alerts(tmp_path, hook, other, age, titles):
    run(tmp_path, tables(**WINNER), [hook.url])
    edit(tmp_path, f"update alerts set raised_at = raised_at - interval {age} day")
    for _ in range(2):
        assert not run(tmp_path, urls=[other.url]).notes
    assert other.titles == titles
    assert delivered(tmp_path) == len(titles)


def test_secrets_reach_no_log_note_or_file(tmp_path, hook, other, caplog, capfd):
    caplog.set_level(1)
    stage = run(tmp_path, tables(**WINNER), [hook.url, other.url])
    with pytest.raises(InputError, match=r"alerts\.urls\.1: expected an Apprise URL") as refusal:
        next(stages(project(tmp_path, [other.url, f"nosuch://{SECRET}"])))
    assert SECRET not in f"{stage} {refusal.value} {caplog.text} {capfd.readouterr()}"
    assert SECRET not in str(select(tmp_path, "from alerts, deliveries"))
    assert logging.getLogger("urllib3").level == logging.NOTSET


def test_labels_cannot_inject_markup_or_mentions(tmp_path, other):
    label = "<!channel> @everyone *a* _b_ `c` [x](http://example.test) &lt; #general"
    run(tmp_path, tables(2, [label], "ship", leader=label), [other.url])
    [request] = other.received
    text = request["title"] + request["message"]
    assert "everyone" in text
    assert not set(text) & set("<>@*_`[]&#") and "://" not in text


def test_ordinary_names_are_sent_as_they_are():
    assert plain("checkout_v2: größe-1.10 (50%)") == "checkout_v2: größe-1.10 (50%)"
