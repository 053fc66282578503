"""The cabinet's lights. A driver shows one at a time, or none."""

from collections.abc import Sequence
from typing import Any, Protocol

from workers.refusals import Refusal

SERIAL_BAUD = 115_200
SERIAL_TIMEOUT_S = 1.0


class HardwareFault(Refusal):
    """The operator must see to the cabinet."""


class Lights(Protocol):
    count: int

    def open(self) -> None:
        """Raises HardwareFault. It is called again after a fault, and before every test."""

    def show(self, number: int) -> None:
        """Lights count from 1. 0 puts all out."""

    def close(self) -> None: ...


class RoomLight:
    """For a webcam with no cabinet."""

    count = 0

    def open(self) -> None:
        pass

    def show(self, number: int) -> None:
        pass

    def close(self) -> None:
        pass


class GpioLights:
    def __init__(self, pins: Sequence[str], active_low: bool = False):
        self.pins, self.count, self.active_low = pins, len(pins), active_low
        self.outputs: list[Any] = []

    def open(self) -> None:
        from gpiozero import LED, GPIOZeroError

        try:
            for pin in self.pins[len(self.outputs) :]:
                self.outputs.append(LED(pin, active_high=not self.active_low))
        except (GPIOZeroError, OSError) as error:
            raise HardwareFault(
                "no_lights",
                f"The lights' pins cannot be used ({error}). Check --gpio, and that this user may "
                "use GPIO.",
            ) from error

    def show(self, number: int) -> None:
        # Off first, so that two never draw current at once.
        for output in self.outputs:
            output.off()
        if number:
            self.outputs[number - 1].on()

    def close(self) -> None:
        while self.outputs:
            self.outputs.pop().close()


class SerialLights:
    """Sends a line such as `L3`, and waits for `OK`."""

    def __init__(self, device: str, count: int):
        self.device, self.count = device, count
        self.port: Any = None

    def open(self) -> None:
        from serial import Serial

        try:
            self.port = self.port or Serial(
                self.device, SERIAL_BAUD, timeout=SERIAL_TIMEOUT_S, write_timeout=SERIAL_TIMEOUT_S
            )
        except OSError as error:
            raise self._fault("cannot be opened") from error
        self.show(0)

    def show(self, number: int) -> None:
        if self.port is None:
            raise self._fault("was disconnected")
        try:
            # A board may greet when it starts, or have answered an earlier line late.
            self.port.read(self.port.in_waiting)
            self.port.write(f"L{number}\n".encode())
            answer = self.port.readline().strip()
        except OSError as error:
            self.close()
            raise self._fault("was disconnected") from error
        if answer != b"OK":
            said = f"answered {answer[:40].decode(errors='replace')!r} for light {number}"
            raise self._fault(said if answer else "does not answer")

    def close(self) -> None:
        if self.port:
            self.port.close()
        self.port = None

    def _fault(self, cause: str) -> HardwareFault:
        message = f"The light controller on {self.device} {cause}. Check its cable and power."
        return HardwareFault("no_lights", message)
