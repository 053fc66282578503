"""Mixed jobs on several machines, while each kind of process is killed and restarted."""
