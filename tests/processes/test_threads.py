import os
import subprocess
import sys


def test_idle_threads_are_told_to_sleep_before_any_command_loads_torch():
    script = "import os, sys, roadqa.cli; "
    script += "print(os.getenv('OMP_WAIT_POLICY'), 'torch' in sys.modules)"
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    said = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert said.split() == ["PASSIVE", "False"]
