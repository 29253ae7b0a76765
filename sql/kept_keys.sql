-- The keys that cached rows still use, so that the id of an erased unit does not outlive its rows.
select
    unit_id,
    unit_key
from {{ ref("old_keys") }}
where unit_key in (
    select exposures.unit_key from {{ ref("old_exposures") }} as exposures
    union all
    select events.unit_key from {{ ref("old_events") }} as events
)
