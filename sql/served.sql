-- One row per experiment, variant and day in a source of served weights: the day's last weight.
with numbered as (
    select
        value,
        lower(trim(experiment)) as experiment_label,
        lower(trim(variant)) as variant_label,
        {{ day_of("stamp") }} as day,
        row_number() over (
            partition by lower(trim(experiment)), lower(trim(variant)), {{ day_of("stamp") }}
            order by stamp desc, value asc
        ) as recency
    from {{ ref("feed") }}
    where stamp is not null
)

select
    experiment_label,
    variant_label,
    day,
    value as weight
from numbered
where recency = 1
