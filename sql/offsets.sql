-- One row per enrolment and series: what turns the unit's running total into its value in that experiment.
-- For a running term that is minus the events before the origin, and for a window the events inside it.
with latest as (
    select
        unit_key,
        max(origin_at) as origin_at
    from {{ ref("enrolments") }}
    group by unit_key
),

-- Most events come after all of their unit's origins, and need not meet each enrolment.
near as (
    select amounts.*
    from {{ ref("amounts") }} as amounts
    inner join latest on amounts.unit_key = latest.unit_key
    where amounts.stamp < latest.origin_at + amounts.reach {% if has_dates %}+ {{ 2 * day_length }}{% endif %}
),

placed as (
    select
        enrolments.experiment,
        events.unit_key,
        {% for term in terms %}
            {% for part in parts %}
                (1 - 2 * events.{{ term }}_runs) * events.{{ term }}{{ part }} as {{ term }}{{ part }},
            {% endfor %}
            events.{{ term }}_opens,
            events.{{ term }}_closes,
            {% if activates and term == "y" %}
                -- A pre-period ends at exposure, since what follows may already be the variant's doing.
                case
                    when events.y_opens < 0 and events.y_runs = 0
                        then {{ elapsed("enrolments.exposed_at", "enrolments.is_dated") }}
                    else {{ elapsed("enrolments.origin_at", "enrolments.origin_is_dated") }}
                end as y_elapsed,
            {% else %}
                {{ elapsed("enrolments.origin_at", "enrolments.origin_is_dated") }} as {{ term }}_elapsed,
            {% endif %}
        {% endfor %}
        events.series
    from near as events
    inner join {{ ref("enrolments") }} as enrolments on events.unit_key = enrolments.unit_key
)

select
    experiment,
    unit_key,
    {% for term in terms %}{% for part in parts %}
        sum(
            case
                when {{ term }}_elapsed >= {{ term }}_opens and {{ term }}_elapsed < {{ term }}_closes
                    then {{ term }}{{ part }}
            end
        ) as {{ term }}{{ part }},
    {% endfor %}{% endfor %}
    series
from placed
where
    {% for term in terms %}
        {{ "or" if not loop.first }} ({{ term }}_elapsed >= {{ term }}_opens and {{ term }}_elapsed < {{ term }}_closes)
    {% endfor %}
group by experiment, unit_key, series
