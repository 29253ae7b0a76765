-- One row per file, day and label of a source: how many rows it has, and what is wrong with them.
with labelled as (
    select
        file,
        {{ day_of("stamp") }} as day,
        experiment,
        variant,
        event,
        count(*) as row_count,
        count(unit_id) as rows_with_id,
        count(case when abs(value) > {{ value_limit }} then 1 end) as unusable_values,
        max(case when abs(value) <= {{ value_limit }} then abs(value) end) as largest_value,
        bool_or(is_dated) as has_dates,
        {% if fingerprints %}
            -- Ids that differ in a few places can share a hash, but not when shifted by a character as well.
            sum(hash(hash(
                {% for role in needs.roles | sort %}{{ role }},{% endfor %}
                {% for column in range(needs.segments | length) %}segment_{{ column }},{% endfor %}
                {% for condition in range(needs.conditions | length) %}condition_{{ condition }},{% endfor %}
                unit_id, ' ' || unit_id, stamp, is_dated
            )))
        {% else %}
            null
        {% endif %} as fingerprint
    from {{ ref("feed") }}
    group by file, {{ day_of("stamp") }}, experiment, variant, event
)

select
    file,
    day,
    {% for role in ["experiment", "variant", "event"] %}
        {% if role in needs.roles %}
            coalesce(lower(trim({{ role }})), '') as {{ role }},
        {% else %}
            cast(null as text) as {{ role }},
        {% endif %}
    {% endfor %}
    row_count,
    unusable_values,
    largest_value,
    has_dates,
    cast(fingerprint as text) as fingerprint,
    row_count - rows_with_id as rows_without_id
from labelled
