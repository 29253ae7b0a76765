-- One row per unit not met before: an integer that stands for its id, since grouping and joining on text is slow.
-- The key is the id's hash, which needs no lookup. Ids whose hashes clash get spare keys, below 0.
with met as (
    {% for feed in exposure_feeds %}
        {{ "union" if not loop.first }}
        select distinct {{ id_of("unit_id") }} as unit_id from {{ ref(feed) }}
        where stamp >= {{ since_at }} and stamp < {{ cutoff_at }}
    {% endfor %}
    {% if looks_back %}
        union
        select unit_id from {{ ref("matches") }}
    {% endif %}
),

strangers as (
    select
        unit_id,
        {{ hash_of("unit_id") }} as unit_key
    from met
    {% if resumes %}
        anti join {{ ref("old_keys") }} using (unit_id)
    {% endif %}
    where unit_id is not null
),

clashes as (
    select unit_key from strangers
    group by unit_key
    having count(*) > 1
    {% if resumes %}
        union
        select unit_key from {{ ref("old_keys") }}
        where unit_key in (select strangers.unit_key from strangers)
    {% endif %}
)

select
    unit_id,
    unit_key
from strangers
anti join clashes using (unit_key)
union all
select
    unit_id,
    {% if resumes %}(select least(min(unit_key), 0) from {{ ref("old_keys") }}){% else %}0{% endif %}
    - row_number() over () as unit_key
from strangers
semi join clashes using (unit_key)
