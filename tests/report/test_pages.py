from datetime import date, timedelta

import abtransforms
from abtransforms.demo import write_demo
from abtransforms.report import write_report
from abtransforms.store import Store
from tests.report.shops import TODAY, Shop, figures, index_rows, page, text


def test_the_index_puts_what_needs_action_first(site):
    rows = index_rows(site)
    assert list(rows) == ["action", "running", "past"]
    assert [name for name in rows["action"] if name.isalpha()] == ["broken", "winner", "harmful"]
    assert list(rows["running"]).index("level") < list(rows["running"]).index("waiting")
    assert list(rows["past"]) == ["removed", "finished"]
    assert "5 experiments need you today" in (site / "index.html").read_text("utf-8")


def test_a_row_says_what_the_tables_say(site, store):
    [(reason, p_best, lift)] = store.query(
        "select reason, p_best, lift from latest_decisions where experiment = 'level'"
    )[1]
    [(before,)] = store.query(
        "select p_best from daily_results where experiment = 'level' and variant = 'b' and day = '2026-03-19'"
    )[1]
    row = index_rows(site)["running"]["level"].replace("&#39;", "'")
    assert row.startswith(
        f"level Day 20 of 28 Keep running {reason.partition(': ')[2]} b {p_best:.1%} chance to be best"
    )
    assert f"{100 * (p_best - before):+.1f} points since yesterday {lift:+.1%}" in row.replace(
        "\N{MINUS SIGN}", "-"
    )


def test_when_the_control_leads_the_lift_is_the_best_challengers(site):
    row = index_rows(site)["running"]["control_leads"]
    assert "\N{MINUS SIGN}4.7%" in row
    assert "of b, on click" in row


def test_a_leader_that_owes_its_place_to_a_guardrail_is_explained(site):
    row = index_rows(site)["action"]["harmful"]
    assert "Keep control" in row
    assert "chance to be best counting b, which is out of the running" in row


def test_a_page_has_the_counts_and_every_chart(site):
    html = page(site, "winner")
    assert "a control 2,000 200 10.00%" in text(html)
    assert "b 2,000 400 20.00%" in text(html)
    assert "a 2,000 2,000 +0.0%" in text(html)
    assert "11 Mar 2026 The split changed to a 50%, b 50%." in text(html)
    assert "Segments exploratory" in text(html)
    assert list(figures(html)) == ["posteriors", "differences", "p_best", "lift", "tightening", "traffic"]


def test_an_invalid_experiment_shows_its_fault_and_no_result(site):
    html = page(site, "broken")
    assert list(figures(html)) == ["traffic"]
    assert "Sample ratio Failed" in text(html)
    assert "a 2,000 3,200 \N{MINUS SIGN}37.5%" in text(html)
    for shown in text(html[: html.index("<footer")]), index_rows(site)["action"]["broken"]:
        assert not any(sign in shown.lower() for sign in ("chance to", "lift", "20.00%", "segments"))


def test_better_and_worse_follow_the_goal(site):
    metrics = text(page(site, "fewer_errors")).partition("All metrics")[2]
    error, _, click = metrics.partition(" click ")
    assert ") better" in error
    assert ") worse" in click


def test_the_demo_explains_its_cap_its_ratio_and_cuped(tmp_path):
    abtransforms.run(write_demo(tmp_path, TODAY), through=TODAY)
    store = Store(tmp_path / "results.duckdb")
    site = write_report(store, tmp_path / "report").parent
    [(cap, removed)] = store.query(
        "select max(cap) filter (experiment = 'checkout'), avg(variance_removed) from latest_results"
    )[1]
    assert f"revenue Capped at {cap:.2f} per unit." in text(page(site, "checkout"))
    assert "order_value A ratio of two totals" in text(page(site, "checkout"))
    assert f"(CUPED) removes {removed:.0%} of the variance" in text(page(site, "search"))


def test_a_prior_alone_is_not_shown_as_an_estimate(site):
    for name in "waiting", "no_traffic", "first_day":
        assert set(figures(page(site, name))) <= {"traffic"}
        assert "50.0%" not in text(page(site, name))
    assert "Nothing to compare yet" in index_rows(site)["running"]["waiting"]


def test_no_page_shows_a_missing_value_raw(site):
    pages = list(site.rglob("*.html"))
    assert len(pages) == 14
    for path in pages:
        assert not {"none", "nan", "nan%", "inf", "null"} & set(text(path.read_text("utf-8")).lower().split())


def test_a_removed_experiment_says_so(site):
    assert "to 18 Mar 2026 · no longer updated" in text(page(site, "removed"))


def test_a_decision_stops_asking_for_action_a_week_after_the_end(tmp_path):
    shop = Shop(tmp_path).add("done", {"a": 0.1, "b": 0.2}, days=8, end=date(2026, 3, 8))
    for day, group in (15, "action"), (16, "past"):
        site = write_report(shop.run(date(2026, 3, day)), tmp_path / "report").parent
        assert list(index_rows(site)) == [group]


def test_an_empty_store_says_what_to_do(tmp_path):
    index = write_report(Store(tmp_path / "results.duckdb"), tmp_path / "report")
    assert "No results yet" in index.read_text("utf-8")


def test_fifty_variants_and_a_year_are_all_tabulated_and_the_best_are_charted(tmp_path):
    rates = {f"v{number}": 0.1 + number / 200 for number in range(50)}
    store = Shop(tmp_path).add("wide", rates, units=730, days=365, start=TODAY - timedelta(364)).run()
    html = page(write_report(store, tmp_path / "report").parent, "wide")
    assert all(f"{variant} 730 " in text(html) for variant in list(rates)[1:])
    lines = [trace for trace in figures(html)["p_best"]["data"] if trace["name"] in rates]
    assert [trace["name"] for trace in lines] == ["v0", "v45", "v46", "v47", "v48", "v49"]
    assert len(lines[0]["y"]) == 365
    assert len(html) < 200_000
