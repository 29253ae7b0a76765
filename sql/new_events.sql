-- The matched events by unit key. A unit without a key is in no experiment.
select
    unit_keys.unit_key,
    matches.stream,
    matches.stamp,
    matches.is_dated,
    matches.value
from {{ ref("matches") }} as matches
inner join {{ ref("keys") }} as unit_keys on matches.unit_id = unit_keys.unit_id
