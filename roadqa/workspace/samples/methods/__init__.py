"""One module for each method. Only workers and downloads import them."""
