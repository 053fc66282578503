import gc
import os

# At Python's own threshold, a quarter of every start goes on collecting among new modules.
gc.set_threshold(20_000)

# On shared cores, a network's idle threads would spin through their turns. It is read as torch
# loads, so it is set here, ahead of every command and worker.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
