"""The Models tab and its API, which join an organisation's models to a project's results."""
