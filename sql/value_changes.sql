-- One row per cell, series, day and sign: the sums of the values that begin (1) or end (-1) on that day.
with sums as (
    select
        {{ cell }},
        series,
        from_day,
        until_day,
        {% if "y" in terms %}
            sum(y) as y,
            sum(y * y) as yy,
            sum(x * y) as xy,
        {% endif %}
        count(case when x != 0 then 1 end) as nonzero_units,
        sum(x) as x,
        sum(x * x) as xx,
        sum(x * x * x) as xxx
    from {{ ref("states") }}
    {% if resumes %}where until_day >= {{ since }}{% endif %}
    {% if has_few_spans %}
        group by {{ cell }}, series, from_day, until_day
    {% else %}
        -- Pairs of days would make too many groups, so each value is added twice instead.
        group by grouping sets (({{ cell }}, series, from_day), ({{ cell }}, series, until_day))
    {% endif %}
),

signed as (
    select
        sums.*,
        signs.sign,
        case when signs.sign = 1 then sums.from_day else sums.until_day end as day
    from sums
    cross join {{ ref("signs") }} as signs
)

select
    {{ cell }},
    series,
    day,
    sign,
    {% for power in ["x", "xx", "xxx"] + (["y", "yy", "xy"] if "y" in terms else []) %}
        sum({{ power }}) as {{ power }},
    {% endfor %}
    cast(sum(nonzero_units) as bigint) as nonzero_units
from signed
where day between {{ since }} and {{ through }}
group by {{ cell }}, series, day, sign
