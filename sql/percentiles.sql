-- One row per experiment, series with a percentile cap, and day: that percentile of the non-zero values
-- of all variants, interpolated between the two values around its rank.
with counted as (
    select
        day_values.experiment,
        day_values.series,
        day_values.day,
        day_values.x,
        rules.cap_quantile,
        sum(day_values.units) as units
    from {{ ref("day_values") }} as day_values
    inner join {{ ref("rules") }} as rules on day_values.series = rules.series
    where day_values.x != 0 and rules.cap_quantile is not null
    group by day_values.experiment, day_values.series, day_values.day, day_values.x, rules.cap_quantile
),

ranked as (
    select
        experiment,
        series,
        day,
        x,
        sum(cast(units as double)) over (
            partition by experiment, series, day order by x rows between unbounded preceding and current row
        ) as units_so_far,
        cap_quantile * (sum(cast(units as double)) over (partition by experiment, series, day) - 1) as place
    from counted
),

around as (
    select
        experiment,
        series,
        day,
        min(place - floor(place)) as fraction,
        min(case when units_so_far > floor(place) then x end) as below,
        min(case when units_so_far > ceil(place) then x end) as above
    from ranked
    group by experiment, series, day
)

select
    experiment,
    series,
    day,
    below + fraction * (above - below) as cap
from around
