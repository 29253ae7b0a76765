-- One row per unit with new rows to keep: a number that stands for its id, since text is slow to group and join.
-- `id_hash` is that of its id as the exposures store it, and is unreliable where they do so in several ways.
with met as (
    {% for feed in exposure_feeds %}
        {{ "union all" if not loop.first }}
        select
            {{ trimmed("cast(raw_id as text)") }} as unit_id,
            hash(raw_id) as id_hash
        from (
            select distinct raw_id from {{ ref(feed) }}
            where stamp >= {{ since_at }} and stamp < {{ cutoff_at }}
        ) as raw_ids
    {% endfor %}
    {% if resumes or looks_back %}
        union all
        select
            unit_id,
            null as id_hash
        from {{ ref("matches") }}
    {% endif %}
),

units as (
    select
        unit_id,
        min(id_hash) as id_hash,
        min(id_hash) != max(id_hash) as has_spellings
    from met
    where unit_id is not null
    group by unit_id
),

looked_up as (
    select
        units.*,
        {% if resumes %}old_keys.unit_key{% else %}cast(null as integer){% endif %} as old_key
    from units
    {% if resumes %}
        left join {{ ref("old_keys") }} as old_keys on units.unit_id = old_keys.unit_id
    {% endif %}
)

select
    * exclude (old_key),
    false as is_new,
    old_key as unit_key
from looked_up
where old_key is not null
union all
select
    * exclude (old_key),
    true as is_new,
    {% if resumes %}(select coalesce(max(used.unit_key), 0) from {{ ref("old_keys") }} as used) +{% endif %}
    cast(row_number() over () as integer) as unit_key
from looked_up
-- Without a pre-period, the events of a unit that has yet to be exposed count for nothing.
where old_key is null {% if not looks_back %}and id_hash is not null{% endif %}
