"""Seeded random projects and logs, small enough for the naive reference and dense in edge cases."""

from datetime import timedelta

from tests.logs import at, day

DAYS = 10  # New York's clocks change on the eighth
EVENTS = ["click", "Click ", "view", "purchase", "purchase", "other", None]


def random_metrics(rng):
    metrics = {}
    for index in range(4):
        kind = rng.choice(["conversion", "count", "continuous"])
        options = {
            "event": (0.85, rng.choice(["click", "view", "purchase"])),
            "window": (0.4, rng.choice(["6h", "24h", "72h"])),
            "cuped": (0.25, rng.choice(["1d", "3d"])),
            "where": (0.15, "value > 2"),
            "cap": (0.3 * (kind != "conversion"), rng.choice([2, 7, "p50", "p90"])),
        }
        metric = {"type": kind} | _some(rng, options)
        metrics[f"m{index}"] = metric | _some(
            rng, {"delay": (0.3 * ("window" in metric), rng.choice(["1d", "30h"]))}
        )
    if not isinstance(metrics["m1"].get("cap"), str):
        metrics["ratio"] = {"type": "ratio", "numerator": "m0", "denominator": "m1"}
    return metrics


def random_experiment(rng, metrics):
    start = rng.randint(1, 4)
    variants = dict.fromkeys("abc"[: rng.randint(2, 3)], 1)
    primary, *secondary = rng.sample(sorted(metrics), rng.randint(1, len(metrics)))
    options = {
        "end": (0.4, day(start + rng.randint(3, 5))),
        "allocations": (
            0.4,
            [{"from": day(start + d), "variants": variants | {"a": 2}} for d in rng.choice([[2], [1, 3]])],
        ),
        "sticky": (0.3, True),
        "exclude_days": (0.3, [day(rng.randint(1, 8))]),
        "activation": (0.2, "view"),
        "segments": (0.3, ["country"]),
    }
    experiment = {
        "start": day(start),
        "variants": variants,
        "primary": primary,
        "secondary": secondary,
    } | _some(rng, options)
    if "sticky" in experiment and "allocations" not in experiment:
        experiment["adaptive"] = {}
    return experiment


def random_row(rng, source, *, dated=False):
    # Six-hour steps make rows fall on each other, on midnights and on the ends of windows.
    stamp = at(rng.randint(-1, DAYS + 1), "00:00") + timedelta(hours=rng.choice([0, 4, 5, 6, 12, 18]))
    unit = rng.randint(0, 24)
    row = {"unit_id": f"u{unit}" if unit else None, "timestamp": stamp.date() if dated else stamp}
    if rng.random() < 0.02:
        row["timestamp"] = None
    if source == "events":
        value = rng.choice([None, 0.0, 1.0, 2.5, 19.99, 19.99, -19.99, 120.0, 70_000.25])
        return row | {"event": rng.choice(EVENTS), "value": value, "event_id": rng.choice([None, "1", "2"])}
    variant = rng.choice(["a", " B", "c", "d"]) if rng.random() < 0.15 else "abc"[unit % 3]
    country = rng.choice(["US", "us ", "de", None])
    return row | {
        "experiment": rng.choice(["one", "ONE", "two", "two", "three"]),
        "variant": variant,
        "country": country,
    }


def randomize(warehouse, rng):
    """Fill a warehouse, and return which of its sources have dates without times."""
    metrics = random_metrics(rng)
    warehouse.config |= {
        "timezone": rng.choice(["UTC", "UTC", "America/New_York", "Asia/Kolkata"]),
        "metrics": metrics,
        "experiments": {name: random_experiment(rng, metrics) for name in ("one", "two")},
    }
    if rng.random() < 0.2:
        warehouse.config["sources"]["events"]["columns"] = {"event_id": "event_id"}
    dated = {source: rng.random() < 0.15 for source in warehouse.rows}
    for source, rows in (("exposures", 120), ("events", 260)):
        warehouse.rows[source] = [random_row(rng, source, dated=dated[source]) for _ in range(rows)]
    return dated


def change_something(warehouse, rng, dated):
    config, source = warehouse.config, rng.choice(list(warehouse.rows))
    match rng.choice(
        ["nothing", "nothing", "late rows", "erasure", "rewrite", "experiment", "metric", "removal"]
    ):
        case "late rows":
            warehouse.rows[source] += [random_row(rng, source, dated=dated[source]) for _ in range(2)]
        case "erasure":
            unit = f"u{rng.randint(1, 24)}"
            warehouse.drop(lambda row: row["unit_id"] == unit)
        case "rewrite":
            row = rng.choice(warehouse.rows[source])
            row |= random_row(rng, source, dated=dated[source]) | {"timestamp": row["timestamp"]}
        case "experiment":
            config["experiments"][rng.choice(["one", "two", "three"])] = random_experiment(
                rng, config["metrics"]
            )
        case "metric":
            config["metrics"]["m2"] = random_metrics(rng)["m2"]
        case "removal" if len(config["experiments"]) > 1:
            del config["experiments"][rng.choice(list(config["experiments"]))]


def _some(rng, options):
    return {key: value for key, (chance, value) in options.items() if rng.random() < chance}
