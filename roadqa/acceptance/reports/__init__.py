"""Test, lot and progress reports as PDF: drafted, then issued under a number and frozen."""
