"""`roadqa frame`: the sheet to print for photos of texture."""

from pathlib import Path

import click

from workers.texture.frame.layout import PAPERS_MM


@click.command()
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="frame.pdf to print, or frame.png at 10 px per mm with a transparent window.",
)
@click.option(
    "--paper",
    type=click.Choice(list(PAPERS_MM), case_sensitive=False),
    default="a4",
    show_default=True,
)
def frame(out: Path, paper: str) -> None:
    """Write the frame to print for photos of texture."""
    # matplotlib would slow down `roadqa --help`.
    from workers.texture.frame.sheet import frame_pdf, frame_png

    draw = {".pdf": frame_pdf, ".png": frame_png}.get(out.suffix.lower())
    if draw is None:
        raise click.BadParameter("the name must end in .pdf or .png.", param_hint="--out")
    try:
        out.write_bytes(draw(paper))
    except OSError as error:
        raise click.ClickException(f"{out} cannot be written: {error.strerror}.") from error
    click.echo(f"Wrote {out}. Print it at 100 % (actual size), and cut out the window.")
