"""What every page shares: assets, form rendering and template filters."""
