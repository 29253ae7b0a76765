-- One row per unit, experiment and variant (and set of segment values) of one source: when it was first seen.
-- A unit's key is its id or, where no two ids share one, its hash, which is quicker to group by.
with declared as (
    select
        {% if hashes_ids %}hash(exposures.raw_id){% else %}exposures.unit_id{% endif %} as unit_key,
        variants.experiment,
        variants.variant,
        {% for slot in slots %}
            case variants.segment_{{ slot }}
                {% for column in range(needs.segments | length) %}
                    when {{ column }} then coalesce(trim(exposures.segment_{{ column }}), '')
                {% endfor %}
                when -1 then ''
            end as segment_{{ slot }},
        {% endfor %}
        exposures.stamp,
        exposures.is_dated
    from {{ ref(feed) }} as exposures
    inner join {{ ref("variants") }} as variants
        on
            lower(trim(exposures.variant)) = lower(trim(variants.variant_label))
            {% if "experiment" in needs.roles %}
                and lower(trim(exposures.experiment)) = lower(trim(variants.experiment_label))
            {% endif %}
            and exposures.stamp >= variants.opens_at
            and exposures.stamp < variants.closes_at
    where
        variants.source = {{ source }} {% if resumes %}and exposures.stamp >= {{ since_at }}{% endif %}
        and {{ "not exposures.lacks_id" if has_blank_ids else "true" }}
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
