-- One row per unit whose values can change on the days being counted: it has new rows, or an open window.
{% set closed_at = since_at - longest_wait %}
{% if activates %}
    with latest as (
        select
            unit_key,
            max(stamp) as exposed_at
        from {{ ref("old_exposures") }}
        group by unit_key
    )
{% endif %}

select unit_key from {{ ref("keys") }}
union
select unit_key from {{ ref("old_exposures") }}
where stamp > {{ closed_at }}
{% if activates %}
    union
    select events.unit_key
    from {{ ref("old_events") }} as events
    inner join latest on events.unit_key = latest.unit_key
    where events.stream in (select stretches.activation_stream from {{ ref("stretches") }} as stretches)
    group by events.unit_key, events.stream
    having
        max(events.stamp) > {{ closed_at }}
        -- An earlier event that follows all of the unit's exposures has activated it, if no day is excluded.
        and not bool_or(
            {% if excludes %}
                false
            {% else %}
                events.stamp between latest.exposed_at and {{ closed_at }}
            {% endif %}
        )
{% endif %}
