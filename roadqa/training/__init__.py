"""An organisation's own models, for every method that learns. Nothing here knows a method."""
