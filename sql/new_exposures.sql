-- The sightings that earlier days do not already hold, with each unit's number as its key.
with numbered as (
    select
        unit_keys.unit_key,
        sightings.* exclude (unit_key)
    from {{ ref("sightings") }} as sightings
    inner join {{ ref("keys") }} as unit_keys
        on sightings.unit_key = unit_keys.{{ "id_hash" if hashes_ids else "unit_id" }}
)

select numbered.*
from numbered
{% if resumes %}
    anti join {{ ref("touched_exposures") }} using (unit_key, experiment, variant)
{% endif %}
