# A simulated shop with four experiments. Change anything, then: abtransforms run && abtransforms report
sources:
  exposures: {path: warehouse/exposures.parquet}  # unit_id, experiment, variant, timestamp, device
  events: {path: warehouse/events.parquet}        # unit_id, event, timestamp
  orders: {path: warehouse/orders.parquet}        # unit_id, timestamp, value

metrics:
  purchase: {type: conversion, source: orders, window: 48h}    # ordered within 48 hours of exposure
  orders: {type: count, source: orders}
  revenue: {type: continuous, source: orders, cap: p99}        # one huge basket decides nothing
  order_value: {type: ratio, numerator: revenue, denominator: orders}
  page_views: {type: count, event: page_view, cuped: 14d}      # adjusted by each unit's earlier habits
  errors: {type: count, event: error, goal: minimize}

experiments:
  # A real gain, tried on a tenth of the traffic first.
  checkout:
    start: $checkout_start
    end: $checkout_end
    variants: {control: 90, one_page: 10}
    allocations:
      - {from: $checkout_ramp, variants: {control: 50, one_page: 50}}
    sticky: true  # units keep their variant when the split changes
    primary: purchase
    secondary: [revenue, order_value]
    guardrails: [errors]
    segments: [device]

  # No effect at all.
  banner:
    start: $banner_start
    end: $banner_end
    variants: [control, free_shipping]
    primary: revenue
    secondary: [orders]

  # A bug loses some of one variant's exposures, so the variants are no longer comparable.
  pricing:
    start: $pricing_start
    variants: [control, annual_first]
    primary: purchase
    secondary: [revenue]

  # Three variants, one of them a little better.
  search:
    start: $search_start
    end: $search_end
    variants: [control, popular, personalised]
    primary: page_views
    secondary: [purchase]
    guardrails: [errors]
