"""What `roadqa station` is made of. Like `send`, it needs no database."""
