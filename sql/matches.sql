-- One row per event of one source and stream that it belongs to. A stream is an event name and a `where`.
select
    events.unit_id,
    streams.stream,
    events.stamp,
    events.is_dated,
    case when abs(events.value) <= {{ value_limit }} then events.value else 0 end as value
from {{ ref(feed) }} as events
inner join {{ ref("streams") }} as streams
    on
        -- A stream without an event name is listed under every name in use, and under '' for the rest.
        lower(trim(streams.event)) = case
            when
                lower(trim(events.event)) in (
                    {% for event in event_names %}lower(trim({{ literal(event) }})),{% endfor %} ''
                )
                then lower(trim(events.event))
            else ''
        end
where
    streams.source = {{ source }}
    and events.stamp >= {{ since_at }}
    and events.stamp < {{ cutoff_at }}
    {% for condition in range(needs.conditions | length) %}
        and (streams.condition_number != {{ condition }} or events.condition_{{ condition }})
    {% endfor %}
