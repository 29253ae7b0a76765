"""The counting rules again, as naively as possible: one unit and one day at a time, in exact fractions."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from fractions import Fraction
from math import floor
from zoneinfo import ZoneInfo

DAY = timedelta(1)


def duration(text):
    return timedelta(hours=int(text[:-1]) * {"h": 1, "d": 24}[text[-1]]) if text else timedelta(0)


def fold(text):
    return (text or "").strip().lower()


class Reference:
    def __init__(self, config, rows):
        self.config, self.zone = config, ZoneInfo(config.get("timezone", "UTC"))
        self.exposures, self.events = (
            sorted(
                (self.stamped(row) for row in rows[name] if row["unit_id"] and row["timestamp"]),
                key=self.order,
            )
            for name in ("exposures", "events")
        )
        if "event_id" in config["sources"]["events"].get("columns", {}):
            firsts = {}
            for index, row in enumerate(self.events):
                firsts.setdefault((row["unit_id"], fold(row["event"]), row.get("event_id") or index), row)
            self.events = list(firsts.values())

    @staticmethod
    def order(row):
        return row["at"], row.get("value") is None, row.get("value") or 0, (row.get("country") or "").strip()

    def midnight(self, day):
        return datetime.combine(day, time(), self.zone).astimezone(UTC)

    def stamped(self, row):
        dated = type(row["timestamp"]) is date
        at = self.midnight(row["timestamp"]) if dated else row["timestamp"].replace(tzinfo=UTC)
        return row | {"at": at, "dated": dated, "day": at.astimezone(self.zone).date()}

    def totals(self, through, segment=None):
        """The moments by (experiment, metric, period, variant, day), and level if a segment is given."""
        found = {}
        for name, experiment in self.config["experiments"].items():
            for metric in [experiment["primary"], *experiment.get("secondary", [])]:
                for offset in range((through - experiment["start"]).days + 1):
                    day = experiment["start"] + timedelta(offset)
                    cells = defaultdict(list)
                    for unit, pair in self.values(name, self.config["metrics"][metric], day):
                        level = [fold(unit.get(segment)) or "(missing)"] if segment else []
                        cells[name, metric, unit["period"], fold(unit["variant"]), day, *level].append(pair)
                    found |= {key: moments(pairs) for key, pairs in cells.items()}
        return found

    def units(self, name, day):
        """Each unit's first exposure as known on `day`, with its period, and whether it has crossed over."""
        experiment = self.config["experiments"][name]
        changes = [allocation["from"] for allocation in experiment.get("allocations", [])]
        after_end = experiment["end"] + DAY if "end" in experiment else date.max
        seen = defaultdict(list)
        for row in self.exposures:
            is_declared = fold(row["experiment"]) == name and fold(row["variant"]) in experiment["variants"]
            if is_declared and experiment["start"] <= row["day"] <= day and row["day"] < after_end:
                seen[row["unit_id"]].append(row)
        for first, *later in seen.values():
            frozen = min(
                [d for d in changes if d > first["day"] and not experiment.get("sticky")], default=date.max
            )
            others = [
                row for row in later if fold(row["variant"]) != fold(first["variant"]) and row["day"] < frozen
            ]
            period = sum(change <= first["day"] for change in changes)
            if "adaptive" in experiment:
                period = (first["day"] - experiment["start"]).days
            if first["day"] not in experiment.get("exclude_days", []):
                yield first | {
                    "period": period,
                    "frozen": frozen,
                    "stop": min(frozen, after_end),
                    "crossed": bool(others),
                }

    def values(self, name, metric, day):
        experiment = self.config["experiments"][name]
        parts = [self.config["metrics"][metric[key]] for key in ("numerator", "denominator") if key in metric]
        parts = parts or [metric]
        wait = max(duration(part.get("delay")) + duration(part.get("window")) for part in parts)
        found = []
        for unit in self.units(name, day):
            events = [
                row
                for row in self.events
                if row["unit_id"] == unit["unit_id"]
                and row["day"] <= day
                and row["day"] not in experiment.get("exclude_days", [])
            ]
            origin = self.origin(unit, events, experiment.get("activation"))
            if (
                unit["crossed"]
                or not origin
                or origin["at"] + wait > self.midnight(min(day + DAY, unit["frozen"]))
            ):
                continue
            pair = [self.amount(part, self.counted(part, unit, origin, events)) for part in parts]
            if "cuped" in metric and len(parts) == 1:
                before = [
                    row for row in events if -duration(metric["cuped"]) <= elapsed(unit, row) < timedelta(0)
                ]
                pair.append(self.amount(metric, before))
            found.append((unit, pair))
        if str(parts[0].get("cap")).startswith("p") and any(pair[0] for _, pair in found):
            cap = percentile([pair[0] for _, pair in found if pair[0]], Fraction(parts[0]["cap"][1:]) / 100)
            capped = 2 if "cuped" in metric else 1
            found = [(unit, [min(v, cap) for v in pair[:capped]] + pair[capped:]) for unit, pair in found]
        return found

    def origin(self, unit, events, activation):
        if not activation:
            return unit
        for row in events:
            if (
                fold(row["event"]) == activation
                and elapsed(unit, row) >= timedelta(0)
                and row["day"] < unit["stop"]
            ):
                return row | {"at": max(row["at"], unit["at"]), "dated": row["dated"] or unit["dated"]}
        return None

    @staticmethod
    def counted(metric, unit, origin, events):
        if "window" not in metric:
            return [
                row for row in events if elapsed(origin, row) >= timedelta(0) and row["day"] < unit["stop"]
            ]
        opens = duration(metric.get("delay"))
        return [row for row in events if opens <= elapsed(origin, row) < opens + duration(metric["window"])]

    @staticmethod
    def amount(metric, events):
        events = [row for row in events if fold(row["event"]) == metric.get("event", fold(row["event"]))]
        if "where" in metric:
            assert metric["where"] == "value > 2"
            events = [row for row in events if (row.get("value") or 0) > 2]
        total = {
            "conversion": min(len(events), 1),
            "count": len(events),
            "continuous": sum(Fraction(row.get("value") or 0) for row in events),
        }[metric["type"]]
        return min(total, metric["cap"]) if isinstance(metric.get("cap"), int) else total


def elapsed(origin, event):
    is_same_day = (origin["dated"] or event["dated"]) and origin["day"] == event["day"]
    return timedelta(0) if is_same_day else event["at"] - origin["at"]


def percentile(values, share):
    values, place = sorted(values), share * (len(values) - 1)
    below = floor(place)
    return values[below] + (place - below) * (values[min(below + 1, len(values) - 1)] - values[below])


def moments(pairs):
    n, columns = len(pairs), [[Fraction(value) for value in column] for column in zip(*pairs, strict=True)]
    x, y = ([value - sum(column) / n for value in column] for column in (columns[0], columns[-1]))

    def covariance(a, b):
        return float(sum(p * q for p, q in zip(a, b, strict=True)) / (n - 1)) if n > 1 else None

    found = {"units": n, "total": float(sum(columns[0])), "variance": covariance(x, x)}
    found |= {"nonzero_units": sum(map(bool, columns[0])), "cubed_deviations": float(sum(d**3 for d in x))}
    if len(columns) > 1:
        found |= {
            "paired_total": float(sum(columns[1])),
            "paired_variance": covariance(y, y),
            "covariance": covariance(x, y),
        }
    return found
