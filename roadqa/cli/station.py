"""`roadqa station`: a bench that photographs a tray, shows its result and sends it on."""

import subprocess
import threading
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
from platformdirs import user_data_path

from roadqa.cli.local_files import readable
from roadqa.cli.options import server_options, set_option
from roadqa.cli.sending.connection import Connection
from roadqa.cli.summary import refuse
from workers.coating.learning.spec import LEARNER
from workers.coating.spec import MOST_LIGHTS
from workers.learning.training import load_model
from workers.refusals import Refusal

# The bench brings OpenCV and SciPy, for which `roadqa --help` should not wait.
if TYPE_CHECKING:
    from roadqa.cli.bench.camera import Camera, RecordedCamera
    from roadqa.cli.bench.lights import Lights
    from roadqa.cli.bench.stages import Station

# For the page to hear that the station is off.
FAREWELL_S = 0.5


@click.command()
@server_options
@click.option("--camera", default="0", help="A camera's number or device, or a folder of photos.")
@click.option("--gpio", metavar="PINS", help="The lights' pins in order, such as 5,6,13,19.")
@click.option("--active-low", is_flag=True, help="A light is on while its pin is low.")
@click.option("--serial", metavar="DEVICE", help="A light controller, such as /dev/ttyUSB0.")
@click.option("--lights", type=click.IntRange(1, MOST_LIGHTS), default=8, help="On --serial.")
@click.option("--exposure", type=float, help="In the camera's unit. Left out, it is metered once.")
@click.option("--white-balance", type=float, metavar="KELVIN", help="Left out, it is metered once.")
@click.option("--model", metavar="PATH", help="An exported coating model, in place of the starter.")
@click.option(
    "--outbox", type=click.Path(file_okay=False, path_type=Path), help="Where tests wait."
)
@click.option("--port", type=click.IntRange(0, 65535), default=8100, help="Of the touch page.")
@click.option("--power-off", is_flag=True, help="Shut down also turns this computer off.")
@set_option
def station(
    url: str,
    token: str,
    project: int,
    camera: str,
    gpio: str | None,
    active_low: bool,
    serial: str | None,
    lights: int,
    exposure: float | None,
    white_balance: float | None,
    model: str | None,
    outbox: Path | None,
    port: int,
    power_off: bool,
    settings: Mapping[str, str],
) -> None:
    """Run a coating bench: a camera, lights if there are any, and a touch page."""
    from roadqa.cli.bench.cabinet import Cabinet
    from roadqa.cli.bench.outbox import Outbox, file_stem
    from roadqa.cli.bench.stages import Station, checked

    cabinet = Cabinet(
        _camera(camera, exposure, white_balance), _lights(gpio, active_low, serial, lights)
    )
    connect = partial(Connection, url, token.strip(), project)
    # Tests that wait for one project must never go to another.
    folder = (outbox or user_data_path("roadqa") / "station") / file_stem(f"{project} {url}")
    try:
        connect()
        settings = checked(settings)
        weights = load_model(LEARNER, readable(model) if model else None)
        _run(Station(cabinet, Outbox(folder, connect), weights, settings), port)
    except Refusal as refusal:
        refuse(refusal, as_json=False)
    except OSError as error:
        raise click.ClickException(f"{error}. Check --port and --outbox.") from error
    finally:
        cabinet.close()
    if power_off:
        subprocess.run(["systemctl", "poweroff"], check=False)


def _camera(source: str, exposure: float | None, kelvin: float | None) -> "Camera | RecordedCamera":
    from roadqa.cli.bench.camera import Camera, RecordedCamera

    if Path(source).is_dir():
        return RecordedCamera(Path(source))
    return Camera(int(source) if source.isdecimal() else source, exposure, kelvin)


def _lights(gpio: str | None, active_low: bool, serial: str | None, count: int) -> "Lights":
    from roadqa.cli.bench.lights import GpioLights, RoomLight, SerialLights

    if gpio and serial:
        raise click.UsageError("Give --gpio or --serial, not both.")
    if gpio:
        return GpioLights(gpio.replace(",", " ").split(), active_low)
    return SerialLights(serial, count) if serial else RoomLight()


def _run(bench: "Station", port: int) -> None:
    from roadqa.cli.bench.serving import PageServer

    with PageServer(bench, port) as server:
        for work in (server.serve_forever, bench.outbox.keep_sending):
            threading.Thread(target=work, daemon=True).start()
        click.echo(f"The station is ready at http://127.0.0.1:{server.server_port}/")
        bench.is_off.wait()
        time.sleep(FAREWELL_S)
        server.shutdown()
    if waiting := len(bench.outbox.waiting):
        click.echo(f"Tests that wait in {bench.outbox.folder} for the next start: {waiting}.")
