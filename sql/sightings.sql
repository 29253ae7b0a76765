-- One row per unit, experiment and variant (and set of segment values) of one source: when it was first seen.
-- A unit's key is its id or, where no two ids share one, its hash, which is quicker to group by.
with seen as (
    select
        {% if hashes_ids %}hash(raw_id){% else %}unit_id{% endif %} as unit_key,
        lower(trim(variant)) as variant_label,
        {% if "experiment" in needs.roles %}lower(trim(experiment)) as experiment_label,{% endif %}
        {% for column in range(needs.segments | length) %}segment_{{ column }},{% endfor %}
        stamp,
        is_dated
    from {{ ref(feed) }}
    where {{ "not lacks_id" if has_blank_ids else "true" }} {% if resumes %}and stamp >= {{ since_at }}{% endif %}
),

declared as (
    select
        seen.unit_key,
        variants.experiment,
        variants.variant,
        {% for slot in slots %}
            case variants.segment_{{ slot }}
                {% for column in range(needs.segments | length) %}
                    when {{ column }} then coalesce(trim(seen.segment_{{ column }}), '')
                {% endfor %}
                when -1 then ''
            end as segment_{{ slot }},
        {% endfor %}
        seen.stamp,
        seen.is_dated
    from seen
    inner join {{ ref("variants") }} as variants
        on
            seen.variant_label = lower(trim(variants.variant_label))
            {% if "experiment" in needs.roles %}
                and seen.experiment_label = lower(trim(variants.experiment_label))
            {% endif %}
            and seen.stamp >= variants.opens_at
            and seen.stamp < variants.closes_at
    where variants.source = {{ source }}
)

select
    unit_key,
    experiment,
    variant,
    {% for slot in slots %}segment_{{ slot }},{% endfor %}
    {% if has_dates %}is_dated{% else %}false as is_dated{% endif %},
    min(stamp) as stamp
from declared
group by
    experiment,
    variant,
    {% for slot in slots %}segment_{{ slot }},{% endfor %}
    {% if has_dates %}is_dated,{% endif %}
    unit_key
