"""A stream from its opening to its submission, and the doors that devices come through."""
