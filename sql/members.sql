-- One row per enrolment and series in which the unit has events, if it ever joins that metric:
-- all that is needed to read its value off the unit's tallies.
with active as (
    select
        tallies.unit_key,
        tallies.series,
        {% for term in terms %}rules.{{ term }}_cap,{% endfor %}
        rules.wait,
        tallies.from_day as last_event_on
    from {{ ref("tallies") }} as tallies
    inner join {{ ref("rules") }} as rules on tallies.series = rules.series
    where tallies.until_day = {{ never }}
),

paired as (
    select
        {{ cell_of("enrolments") }},
        active.series,
        active.unit_key,
        {% for term in terms %}
            active.{{ term }}_cap,
            {% for part in parts %}
                coalesce(offsets.{{ term }}{{ part }}, 0) as {{ term }}{{ part }}_offset,
            {% endfor %}
        {% endfor %}
        active.last_event_on,
        enrolments.stops_on,
        enrolments.freezes_on,
        enrolments.crossed_on,
        {{ joins_on("enrolments.origin_at", "active.wait") }} as joins_on
    from {{ ref("enrolments") }} as enrolments
    inner join active on enrolments.unit_key = active.unit_key
    {% if not uses_every_series %}
        inner join {{ ref("uses") }} as uses
            on enrolments.experiment = uses.experiment and active.series = uses.series
    {% endif %}
    left join {{ ref("offsets") }} as offsets
        on
            enrolments.experiment = offsets.experiment
            and enrolments.unit_key = offsets.unit_key
            and active.series = offsets.series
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
