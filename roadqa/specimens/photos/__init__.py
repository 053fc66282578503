"""Texture from phone photos: sorting them into sets, and checking them against sand patches."""
