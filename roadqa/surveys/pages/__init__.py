"""The pages under Progress."""
