"""Learn what tells blogs apart: data sets, models and their evaluation."""
