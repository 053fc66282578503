"""The sample project and the sample files. Everything in them is generated."""
