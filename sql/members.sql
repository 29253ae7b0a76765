-- One row per enrolment and series in which the unit has events, if it ever joins that metric:
-- all that is needed to read its value off the unit's tallies.
with paired as (
    select
        {{ cell_of("enrolments") }},
        tallies.series,
        tallies.unit_key,
        {% for term in terms %}
            rules.{{ term }}_cap,
            {% for part in parts %}
                coalesce(offsets.{{ term }}{{ part }}, 0) as {{ term }}{{ part }}_offset,
            {% endfor %}
        {% endfor %}
        tallies.from_day as last_event_on,
        enrolments.stops_on,
        enrolments.freezes_on,
        enrolments.crossed_on,
        {{ joins_on("enrolments.origin_at", "rules.wait") }} as joins_on
    from {{ ref("tallies") }} as tallies
    inner join {{ ref("rules") }} as rules on tallies.series = rules.series
    inner join {{ ref("enrolments") }} as enrolments on tallies.unit_key = enrolments.unit_key
    {% if not uses_every_series %}
        inner join {{ ref("uses") }} as uses
            on enrolments.experiment = uses.experiment and tallies.series = uses.series
    {% endif %}
    left join {{ ref("offsets") }} as offsets
        on
            enrolments.experiment = offsets.experiment
            and enrolments.unit_key = offsets.unit_key
            and tallies.series = offsets.series
    where tallies.until_day = {{ never }}
)

select
    *,
    {% for term in terms %}
        -- The same events summed in another order must cancel to exactly 0, so a value this small is taken for 0.
        1e-13 * abs({{ term }}_offset) as {{ term }}_blur,
    {% endfor %}
    least(joins_on, stops_on - 1) as first_read_on,
    least(stops_on, crossed_on) as unread_from
from paired
where
    joins_on < least(freezes_on, crossed_on)
    {% if changing_only %}
        and (greatest(last_event_on, joins_on) >= {{ since }} or crossed_on between {{ since }} and {{ through }})
    {% endif %}
