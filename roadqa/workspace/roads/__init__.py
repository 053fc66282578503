"""The road: importing and drawing sites, their lanes, and test points."""
