"""Where a run's visits come from: a seed list, discovery, or the schedule of `watch`."""
