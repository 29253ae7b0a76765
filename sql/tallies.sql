-- One row per unit, series and day with events: the unit's running totals, which all experiments share.
-- A term with a window has none. Its events only make sure that the unit has a row, on day 0.
with dated as (
    select
        amounts.unit_key,
        amounts.series,
        {% for term in terms %}{% for part in parts %}
            amounts.{{ term }}_runs * amounts.{{ term }}{{ part }} as {{ term }}{{ part }},
        {% endfor %}{% endfor %}
        greatest({% for term in terms %}amounts.{{ term }}_runs, {% endfor %}0)
        * {% if resumes %}days.merged_day{% else %}amounts.day{% endif %} as day
    from {{ ref("amounts") }} as amounts
    {% if resumes %}
        inner join {{ ref("days") }} as days on amounts.day = days.day
    {% endif %}
),

{% if resumes %}
    -- Merged days leave few rows to sort.
    merged as (
        select
            unit_key,
            series,
            {% for term in terms %}{% for part in parts %}
                sum({{ term }}{{ part }}) as {{ term }}{{ part }},
            {% endfor %}{% endfor %}
            day
        from dated
        group by unit_key, series, day
    ),
{% endif %}

running as (
    select
        unit_key,
        series,
        day as from_day,
        {% for term in terms %}{% for part in parts %}
            sum({{ term }}{{ part }}) over (
                partition by unit_key, series order by day rows between unbounded preceding and current row
            ) as {{ term }}{{ part }},
        {% endfor %}{% endfor %}
        lead(day, 1, {{ never }}) over (partition by unit_key, series order by day) as until_day
    from {{ "merged" if resumes else "dated" }}
)

-- Of a day's rows, the last has the day's total.
select * from running
where from_day < until_day
