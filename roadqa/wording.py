"""Numbers of things, in words. The command line uses this before Django is set up."""


def counted(count: int, thing: str, things: str = "") -> str:
    """`things` is for a plural that is not made with an s."""
    return f"{count:,} {thing if count == 1 else things or f'{thing}s'}"
