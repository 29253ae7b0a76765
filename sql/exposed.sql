-- One row per experiment and unit that entered on a day that counts: its period, and when counting ends for it.
-- `stops_on` ends its events and exposures. `freezes_on`, a change of split, also abandons its open windows.
select
    entries.experiment,
    entries.unit_key,
    entries.variant,
    {% for slot in slots %}entries.segment_{{ slot }},{% endfor %}
    {% if has_dates %}entries.is_dated,{% endif %}
    {% if activates %}stretches.activation_stream,{% endif %}
    entries.exposed_at,
    stretches.stops_on,
    stretches.freezes_on,
    {{ day_of("entries.exposed_at") }} as entered_on,
    stretches.period + stretches.periods_a_day * ({{ day_of("entries.exposed_at") }} - stretches.first_day) as period,
    case when crossings.crossed_on < stretches.stops_on then crossings.crossed_on else {{ never }} end as crossed_on
from {{ ref("entries") }} as entries
inner join {{ ref("stretches") }} as stretches
    on
        entries.experiment = stretches.experiment
        and entries.exposed_at >= stretches.opens_at
        and entries.exposed_at < stretches.closes_at
left join {{ ref("crossings") }} as crossings
    on entries.experiment = crossings.experiment and entries.unit_key = crossings.unit_key
