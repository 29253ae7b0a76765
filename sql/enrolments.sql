-- One row per experiment and exposed unit, with the instant from which its events count.
-- `origin_at` is its exposure, or its activation, and null while it has not been activated.
select
    exposed.experiment,
    exposed.unit_key,
    exposed.variant,
    exposed.period,
    {% for slot in slots %}exposed.segment_{{ slot }},{% endfor %}
    exposed.exposed_at,
    exposed.entered_on,
    exposed.crossed_on,
    exposed.stops_on,
    exposed.freezes_on,
    {% if has_dates %}
        exposed.is_dated,
        {% if activates %}coalesce(activations.is_dated, false) or{% endif %} exposed.is_dated as origin_is_dated,
    {% endif %}
    {% if activates %}
        case when exposed.activation_stream = -1 then exposed.exposed_at else activations.activated_at end
    {% else %}
        exposed.exposed_at
    {% endif %} as origin_at
from {{ ref("exposed") }} as exposed
{% if activates %}
    left join {{ ref("activations") }} as activations
        on exposed.experiment = activations.experiment and exposed.unit_key = activations.unit_key
{% endif %}
