"""Learn what tells blogs apart: data sets, models, their evaluation, and a curator's rules."""
