-- The sightings by unit key, without those that earlier days already hold.
select
    unit_keys.unit_key,
    sightings.experiment,
    sightings.variant,
    {% for slot in slots %}sightings.segment_{{ slot }},{% endfor %}
    sightings.stamp,
    sightings.is_dated
from {{ ref("sightings") }} as sightings
inner join {{ ref("keys") }} as unit_keys on sightings.unit_id = unit_keys.unit_id
{% if resumes %}
    where not exists (
        select 1
        from {{ ref("old_exposures") }} as earlier
        where
            earlier.unit_key = unit_keys.unit_key
            and earlier.experiment = sightings.experiment
            and earlier.variant = sightings.variant
    )
{% endif %}
