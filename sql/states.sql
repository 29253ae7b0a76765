-- One row per enrolment, series and run of days over which the unit's value stays the same.
-- A unit that has joined a metric and has no row here for some day is worth 0 on that day.
select
    {{ cell_of("members") }},
    members.series,
    {% for term in terms %}
        least(
            members.{{ term }}_cap,
            {% if has_large_values %}(tallies.{{ term }}_large + members.{{ term }}_large_offset) +{% endif %}
            (tallies.{{ term }} + members.{{ term }}_offset)
            * cast(abs(tallies.{{ term }} + members.{{ term }}_offset) > members.{{ term }}_blur as integer)
        ) as {{ term }},
    {% endfor %}
    greatest(tallies.from_day, members.joins_on) as from_day,
    case when tallies.until_day < members.unread_from then tallies.until_day else members.crossed_on end as until_day
from {{ ref("members") }} as members
inner join {{ ref("tallies") }} as tallies
    on
        members.unit_key = tallies.unit_key
        and members.series = tallies.series
        and members.first_read_on < tallies.until_day
        and members.unread_from > tallies.from_day
