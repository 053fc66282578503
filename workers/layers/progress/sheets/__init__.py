"""Reading daily paving records and plans from tables."""
