-- One row per file, day and label of a source: how many rows it has, and what is wrong with them.
{% set labels = ["experiment", "variant", "event"] | select("in", needs.roles) | list %}
with labelled as (
    select
        file,
        {{ day_of("stamp") }} as day,
        {% for role in labels %}{{ role }},{% endfor %}
        -- Anything printable sorts after a space, so only these few ids can be padded (1), blank (2) or null.
        case
            when unit_id >= '!' and unit_id not like '% ' then 0
            when trim(unit_id, ' ') != '' then 1
            when unit_id is not null then 2
            else 3
        end as id_flaw,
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
                unit_id, ' ' || unit_id, stamp, is_dated
            )))
        {% else %}
            null
        {% endif %} as fingerprint
    from {{ ref("feed") }}
    group by {% for role in labels %}{{ role }}, {% endfor %}file, day, id_flaw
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
    id_flaw in (1, 2) as has_untidy_ids,
    case when id_flaw >= 2 then row_count else 0 end as rows_without_id
from labelled
