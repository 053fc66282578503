"""What a lot must meet: limits, their versions, and their wording."""
