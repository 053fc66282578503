"""What a worker would train on."""

from pathlib import Path

# What the drivers of NVIDIA, of AMD and of Windows' Linux subsystem make.
DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
UNUSED_GPU = "CPU (PyTorch cannot use this machine's GPU)"


def training_device() -> str:
    """Importing torch takes seconds and much memory, so it is asked only where there is a GPU."""
    if not any(Path(name).exists() for name in DRIVER_FILES):
        return "CPU"
    from workers.learning.devices import best_device, device_name

    device = best_device()
    return UNUSED_GPU if device.type == "cpu" else device_name(device)
