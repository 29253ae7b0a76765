-- One row per experiment and unit that reached the experiment's activation event: when it first did.
with reached as (
    select
        exposed.experiment,
        exposed.unit_key,
        {% if has_dates %}events.is_dated,{% endif %}
        greatest(events.stamp, exposed.exposed_at) as stamp
    from {{ ref("exposed") }} as exposed
    inner join {{ ref("events") }} as events
        on exposed.unit_key = events.unit_key and exposed.activation_stream = events.stream
    where
        {{ elapsed("exposed.exposed_at", "exposed.is_dated") }} >= 0
        and {{ day_of("events.stamp") }} < exposed.stops_on
        {% if excludes %}
            and not exists (
                select 1
                from {{ ref("excluded_days") }} as excluded_days
                where
                    excluded_days.experiment = exposed.experiment
                    and excluded_days.day = {{ day_of("events.stamp") }}
            )
        {% endif %}
)

select
    experiment,
    unit_key,
    {% if has_dates %}
        coalesce(min(case when is_dated then stamp end) = min(stamp), false) as is_dated,
    {% endif %}
    min(stamp) as activated_at
from reached
group by experiment, unit_key
