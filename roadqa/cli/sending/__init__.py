"""What `roadqa send` is made of. It speaks only the public API, and never imports Django."""
