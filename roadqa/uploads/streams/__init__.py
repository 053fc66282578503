"""Storing what a device sends while it measures. docs/streams.md has the protocol."""
