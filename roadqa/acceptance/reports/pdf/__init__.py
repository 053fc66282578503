"""What each report says and draws. Only jobs import this package."""
