-- The sightings that earlier days do not already hold.
select sightings.*
from {{ ref("sightings") }} as sightings
{% if resumes %}
    anti join {{ ref("old_exposures") }} using (unit_key, experiment, variant)
{% endif %}
