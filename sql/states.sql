-- One row per enrolment, series and run of days over which the unit's value stays the same.
-- A unit that has joined a metric and has no row here for some day is worth 0 on that day.
with paired as (
    select
        {% for column in cell.split(", ") %}enrolments.{{ column }},{% endfor %}
        tallies.series,
        enrolments.freezes_on,
        {% for term in terms %}
            rules.{{ term }}_cap,
            tallies.{{ term }},
            coalesce(offsets.{{ term }}, 0) as {{ term }}_offset,
            {% if has_large_values %}
                tallies.{{ term }}_large + coalesce(offsets.{{ term }}_large, 0) as {{ term }}_large,
            {% endif %}
        {% endfor %}
        tallies.from_day,
        {{ joins_on("enrolments.origin_at", "rules.wait") }} as joins_on,
        case
            when tallies.until_day < enrolments.stops_on then least(tallies.until_day, enrolments.crossed_on)
            else enrolments.crossed_on
        end as until_day
    from {{ ref("tallies") }} as tallies
    inner join {{ ref("rules") }} as rules on tallies.series = rules.series
    inner join {{ ref("enrolments") }} as enrolments
        on tallies.unit_key = enrolments.unit_key and tallies.from_day < enrolments.stops_on
    {% if not uses_every_series %}
        inner join {{ ref("uses") }} as uses
            on enrolments.experiment = uses.experiment and tallies.series = uses.series
    {% endif %}
    left join {{ ref("offsets") }} as offsets
        on
            enrolments.experiment = offsets.experiment
            and enrolments.unit_key = offsets.unit_key
            and tallies.series = offsets.series
)

select
    {{ cell }},
    series,
    {% for term in terms %}
        least(
            {{ term }}_cap,
            {% if has_large_values %}{{ term }}_large +{% endif %} case
                -- The same events summed in another order must cancel to exactly 0.
                when abs({{ term }} + {{ term }}_offset) > 1e-13 * abs({{ term }}) then {{ term }} + {{ term }}_offset
                else 0
            end
        ) as {{ term }},
    {% endfor %}
    until_day,
    greatest(from_day, joins_on) as from_day
from paired
where joins_on < freezes_on and greatest(from_day, joins_on) < until_day
