# An example that needs no files: its queries invent 200 visitors a day from 2026-03-01 on.
# Point ABTRANSFORMS_CONFIG at your own file, or replace the sources with your tables.
sources:
  exposures:
    query: |
      select visitor as unit_id, experiment,
        if(md5_number(experiment || visitor) % 2 = 0, 'control', 'b') as variant,
        timestamp '2026-03-01' + visitor * interval 432 seconds as timestamp
      from range(200 * (current_date - date '2026-02-27')) as visitors(visitor),
        (values ('checkout'), ('banner')) as experiments(experiment)
  orders:
    # A tenth of the visitors buy, and half as many again in checkout's variant b.
    query: |
      select visitor as unit_id, 20 + visitor % 60 as value,
        timestamp '2026-03-01 00:05' + visitor * interval 432 seconds as timestamp
      from range(200 * (current_date - date '2026-02-27')) as visitors(visitor)
      where md5_number('order' || visitor) % 100 < if(md5_number('checkout' || visitor) % 2 = 0, 10, 15)

metrics:
  purchase: {type: conversion, source: orders}
  revenue: {type: continuous, source: orders}

experiments:
  checkout:
    start: 2026-03-01
    end: 2026-03-28
    variants: [control, b]
    primary: purchase
    secondary: [revenue]
  banner:  # has no effect, and no end
    start: 2026-03-15
    variants: [control, b]
    primary: purchase
