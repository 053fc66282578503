"""The field page: what a phone keeps for working with no signal, and what it sends back."""
