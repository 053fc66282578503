"""Path-traced photosets with known heights. No shipped model may learn from them."""
