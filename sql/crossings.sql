-- One row per experiment and unit that saw a second variant: the day on which it first did.
select
    entries.experiment,
    entries.unit_key,
    {{ day_of("min(exposures.stamp)") }} as crossed_on
from {{ ref("entries") }} as entries
inner join {{ ref("exposures") }} as exposures
    on
        entries.experiment = exposures.experiment
        and entries.unit_key = exposures.unit_key
        and entries.variant != exposures.variant
where entries.saw_two_variants
group by entries.experiment, entries.unit_key
