-- One row per file, day and label of a source: how many rows it has, and what is wrong with them.
{% set labels = ["experiment", "variant", "event"] | select("in", needs.roles) | list %}
with labelled as (
    select
        file,
        {{ day_of("stamp") }} as day,
        {% for role in labels %}{{ role }},{% endfor %}
        count(*) as row_count,
        {% if "value" in needs.roles %}
            count(case when abs(value) > {{ value_limit }} then 1 end) as unusable_values,
            max(case when abs(value) <= {{ value_limit }} then abs(value) end) as largest_value,
        {% else %}
            0 as unusable_values,
            0 as largest_value,
        {% endif %}
        bool_or(is_dated) as has_dates,
        {% if fingerprints %}
            -- Ids that differ in a few places can share a hash, but not when shifted by a character as well.
            sum(hash(hash(
                {% for role in needs.roles | sort %}{{ role }},{% endfor %}
                {% for column in range(needs.segments | length) %}segment_{{ column }},{% endfor %}
                {% for condition in range(needs.conditions | length) %}condition_{{ condition }},{% endfor %}
                raw_id, ' ' || raw_id, stamp, is_dated
            )))
        {% else %}
            null
        {% endif %} as fingerprint,
        0 as rows_without_id
    from {{ ref("feed") }}
    group by {% for role in labels %}{{ role }}, {% endfor %}file, day
    -- Apart, because most files can say without being read that they have no such rows.
    union all
    select
        file,
        {{ day_of("stamp") }} as day,
        {% for role in labels %}{{ role }},{% endfor %}
        0 as row_count,
        0 as unusable_values,
        0 as largest_value,
        false as has_dates,
        {% if fingerprints %}0{% else %}null{% endif %} as fingerprint,
        count(*) as rows_without_id
    from {{ ref("feed") }}
    where lacks_id
    group by {% for role in labels %}{{ role }}, {% endfor %}file, day
)

select
    file,
    day,
    {% for role in ["experiment", "variant", "event"] %}
        {% if role in labels %}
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
    rows_without_id
from labelled
