-- The sightings, by unit key, that earlier days do not already hold.
select
    unit_keys.unit_key,
    sightings.* exclude (handle)
from {{ ref("sightings") }} as sightings
inner join {{ ref("keys") }} as unit_keys on sightings.handle = unit_keys.{{ "id_hash" if hashes_ids else "unit_id" }}
{% if resumes %}
    anti join {{ ref("touched_exposures") }} using (unit_key, experiment, variant)
{% endif %}
