"""The road surface from tyre noise: Morlet scalograms, a two-block CNN, and when to abstain."""
