"""Training, for every method that learns. Nothing here knows what is being learnt."""
