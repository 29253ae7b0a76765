-- One row per event and series that it feeds: what it adds to each of the series' terms.
-- A series is a metric, as seen by the experiments that exclude the same days. Its terms are x and, if paired, y.
select
    events.unit_key,
    taps.series,
    events.stamp,
    events.is_dated,
    taps.reach,
    {% for term in terms %}
        {{ term }}_runs,
        {{ term }}_opens,
        {{ term }}_closes,
        {% if has_large_values %}
            -- Multiples of 65,536 add up exactly, so a huge value before exposure cannot blur the small ones after.
            taps.{{ term }}_per_value * floor(events.value / 65536 + 0.5) * 65536 as {{ term }}_large,
            taps.{{ term }}_per_event
            + taps.{{ term }}_per_value * (events.value - floor(events.value / 65536 + 0.5) * 65536) as {{ term }},
        {% else %}
            taps.{{ term }}_per_event + taps.{{ term }}_per_value * events.value as {{ term }},
        {% endif %}
    {% endfor %}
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
