-- One row per cell, series and day counted outright: sums of the values' distances from a centre among them.
-- It serves days that cannot be added up from changes: a percentile cap moves, or the sums would cancel.
with capped as (
    select
        {{ cell_of("day_values") }},
        day_values.series,
        day_values.day,
        day_values.units,
        day_values.is_new,
        percentiles.cap,
        {% if "y" in terms %}
            case
                when rules.y_shares_cap and day_values.y > percentiles.cap then percentiles.cap
                else day_values.y
            end as y,
        {% endif %}
        case when day_values.x > percentiles.cap then percentiles.cap else day_values.x end as x
    from {{ ref("day_values") }} as day_values
    inner join {{ ref("rules") }} as rules on day_values.series = rules.series
    left join {{ ref("percentiles") }} as percentiles
        on
            day_values.experiment = percentiles.experiment
            and day_values.series = percentiles.series
            and day_values.day = percentiles.day
),

centres as (
    select
        experiment,
        variant,
        period,
        series,
        {% for term in terms %}
            sum(units * {{ term }}) / sum(units) as {{ term }}_centre,
        {% endfor %}
        day
    from capped
    group by experiment, variant, period, series, day
)

select
    {{ cell }},
    series,
    day,
    {% if "y" in terms %}
        y_centre,
        sum(units * (y - y_centre)) as y,
        sum(units * (y - y_centre) * (y - y_centre)) as yy,
        sum(units * (x - x_centre) * (y - y_centre)) as xy,
    {% endif %}
    x_centre,
    cap,
    cast(sum(units) as bigint) as summed_units,
    cast(sum(case when x != 0 then units else 0 end) as bigint) as nonzero_units,
    cast(sum(case when x != 0 and is_new then units else 0 end) as bigint) as active_units,
    sum(units * (x - x_centre)) as x,
    sum(units * (x - x_centre) * (x - x_centre)) as xx,
    sum(units * (x - x_centre) * (x - x_centre) * (x - x_centre)) as xxx
from capped
inner join centres using (experiment, variant, period, series, day)
group by {{ cell }}, series, day, {% for term in terms %}{{ term }}_centre, {% endfor %}cap
