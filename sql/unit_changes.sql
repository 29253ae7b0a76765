-- One row per cell, day of entry, wait and day: by how many the units that have waited that long changed.
-- A wait of -1 stands for being exposed, and 0 for being activated.
with cohorts as (
    select
        {{ cell }},
        entered_on,
        crossed_on,
        freezes_on,
        {% for wait in waits %}
            {{ joins_on("origin_at", wait) }} as joins_on_{{ loop.index0 }},
        {% endfor %}
        count(*) as units
    from {{ ref("enrolments") }}
    group by
        {% for wait in waits %}{{ joins_on("origin_at", wait) }},{% endfor %}
        {{ cell }}, entered_on, crossed_on, freezes_on
),

stays as (
    select
        {{ cell }},
        entered_on,
        crossed_on,
        freezes_on,
        units,
        wait,
        case wait
            {% for wait in waits %}
                when {{ wait }} then joins_on_{{ loop.index0 }}
            {% endfor %}
            when -1 then entered_on
        end as joins_on
    from cohorts
    inner join {{ ref("waits") }} using (experiment)
),

changes as (
    select
        {{ cell }},
        entered_on,
        wait,
        case when sign = 1 then joins_on else crossed_on end as day,
        sign * units as units,
        case when sign = -1 then units else 0 end as crossovers
    from stays
    cross join {{ ref("signs") }}
    where joins_on < freezes_on and joins_on <= crossed_on
)

select
    {{ cell }},
    entered_on,
    wait,
    day,
    cast(sum(units) as bigint) as units,
    cast(sum(crossovers) as bigint) as crossovers
from changes
where day between {{ since }} and {{ through }}
group by {{ cell }}, entered_on, wait, day
