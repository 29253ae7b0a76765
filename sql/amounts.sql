-- One row per event and series that it feeds: what it adds to each of the series' terms.
-- A series is a metric, as seen by the experiments that exclude the same days. Its terms are x and, if paired, y.
select
    events.unit_key,
    events.stamp,
    events.is_dated,
    taps.series,
    taps.reach,
    taps.x_runs,
    taps.x_opens,
    taps.x_closes,
    taps.y_runs,
    taps.y_opens,
    taps.y_closes,
    {% if has_large_values %}
        -- Multiples of 65,536 add up exactly, so a huge value before exposure cannot blur the small ones after.
        {% for term in terms %}
            {{ term }}_per_value * floor(value / 65536 + 0.5) * 65536 as {{ term }}_large,
            {{ term }}_per_event + {{ term }}_per_value * (value - floor(value / 65536 + 0.5) * 65536) as {{ term }},
        {% endfor %}
    {% else %}
        {% for term in terms %}
            {{ term }}_per_event + {{ term }}_per_value * value as {{ term }},
        {% endfor %}
    {% endif %}
    {{ day_of("events.stamp") }} as day
from {{ ref("events") }} as events
inner join {{ ref("taps") }} as taps on events.stream = taps.stream
{% if excludes %}
    where not exists (
        select 1
        from {{ ref("series_gaps") }} as gaps
        where gaps.series = taps.series and gaps.day = {{ day_of("events.stamp") }}
    )
{% endif %}
