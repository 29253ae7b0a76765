-- One row per unit whose values can change on the days being counted: it has new rows, or an open window.
select unit_key from {{ ref("keys") }}
union
select unit_key from {{ ref("old_exposures") }}
where stamp > {{ since_at - longest_wait }}
{% if activates %}
    union
    select unit_key from {{ ref("old_events") }}
    where
        stamp > {{ since_at - longest_wait - day_length }}
        and stream in (select stretches.activation_stream from {{ ref("stretches") }} as stretches)
{% endif %}
