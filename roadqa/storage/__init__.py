"""The only code that knows whether stored files lie in a folder or in a bucket."""
