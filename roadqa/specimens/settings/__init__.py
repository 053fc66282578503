"""A project's method settings, and its organisation's quantities and column mappings."""
