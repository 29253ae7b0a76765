-- One row per experiment and unit: its first exposure.
select
    experiment,
    unit_key,
    {% for slot in slots %}
        -- Stamps of one width sort as text, so the least of these is the value at first exposure.
        substring(min(cast(stamp + 10000000000000000 as text) || segment_{{ slot }}), 18) as segment_{{ slot }},
    {% endfor %}
    {% if has_dates %}
        coalesce(min(case when is_dated then stamp end) = min(stamp), false) as is_dated,
    {% endif %}
    -- One minimum gives the first stamp and its variant, since an experiment has fewer than 64.
    min(stamp * 64 + variant) // 64 as exposed_at,
    cast(min(stamp * 64 + variant) % 64 as smallint) as variant,
    min(variant) != max(variant) as saw_two_variants
from {{ ref("exposures") }}
group by experiment, unit_key
