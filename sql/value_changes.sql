-- One row per cell, series, day and sign: the sums of the values that begin (1) or end (-1) on that day.
with sums as (
    select
        {{ cell }},
        series,
        coalesce(from_day, until_day) as day,
        case when from_day is null then -1 else 1 end as sign,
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
    group by grouping sets (({{ cell }}, series, from_day), ({{ cell }}, series, until_day))
)

select * from sums
where day between {{ since }} and {{ through }}
