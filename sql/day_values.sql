-- One row per cell, series, day to count outright, and value: how many units have that value on that day.
with alike as (
    select
        {{ cell }},
        series,
        from_day,
        until_day,
        {% for term in terms %}{{ term }},{% endfor %}
        count(*) as units
    from {{ ref("states") }}
    group by {% for term in terms %}{{ term }}, {% endfor %}{{ cell }}, series, from_day, until_day
)

select
    {{ cell_of("alike") }},
    alike.series,
    wanted.day,
    {% for term in terms %}alike.{{ term }},{% endfor %}
    alike.units,
    alike.from_day = wanted.day as is_new
from alike
inner join {{ ref("wanted") }} as wanted
    on
        alike.experiment = wanted.experiment
        and alike.series = wanted.series
        and alike.from_day <= wanted.day
        and alike.until_day > wanted.day
