-- One row per unit not met before: a small integer that stands for its id, since joins on text are slow.
with met as (
    select unit_id from {{ ref("sightings") }}
    {% if looks_back %}
        union all
        select unit_id from {{ ref("matches") }}
    {% endif %}
),

strangers as (
    select distinct met.unit_id
    from met
    where
        met.unit_id is not null
        {% if resumes %}
            and not exists (
                select 1 from {{ ref("old_keys") }} as known
                where known.unit_id = met.unit_id
            )
        {% endif %}
)

select
    unit_id,
    cast(
        row_number() over ()
        {% if resumes %}+ (select coalesce(max(known.unit_key), 0) from {{ ref("old_keys") }} as known){% endif %}
        as integer
    ) as unit_key
from strangers
