-- One row per unit, experiment and variant (and set of segment values) of one source: when it was first seen.
with declared as (
    select
        {% if keys == "ids" %}
            {{ id_of("exposures.unit_id") }} as unit_key,
        {% elif keys == "hashes" %}
            {{ hash_of(id_of("exposures.unit_id")) }} as unit_key,
        {% else %}
            coalesce(spares.unit_key, {{ hash_of(id_of("exposures.unit_id")) }}) as unit_key, -- noqa: RF01
        {% endif %}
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
    {% if keys == "hashes and spares" %}
        left join {{ ref("spare_keys") }} as spares on {{ id_of("exposures.unit_id") }} = spares.unit_id
    {% endif %}
    where
        variants.source = {{ source }}
        and {{ id_of("exposures.unit_id") }} is not null
        and exposures.stamp >= {{ since_at }}
        and exposures.stamp < {{ cutoff_at }}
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
