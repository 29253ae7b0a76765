-- The rows of a source that maps `event_id`, without the later copies of each event.
with numbered as (
    select
        unit_id,
        stamp,
        is_dated,
        event,
        event_id,
        {% for condition in range(needs.conditions | length) %}condition_{{ condition }},{% endfor %}
        value,
        row_number() over (
            partition by unit_id, event_id, lower(trim(event))
            order by
                stamp,
                is_dated,
                {% for condition in range(needs.conditions | length) %}condition_{{ condition }},{% endfor %}
                value
        ) as copy_number
    from {{ ref(feed) }}
    where
        stamp is not null
        {% if resumes %}
            and unit_id in (
                select recent.unit_id from {{ ref(feed) }} as recent
                where recent.stamp >= {{ since_at }}
            )
        {% endif %}
)

select
    unit_id,
    stamp,
    is_dated,
    event,
    {% for condition in range(needs.conditions | length) %}condition_{{ condition }},{% endfor %}
    value
from numbered
where copy_number = 1 or event_id is null
