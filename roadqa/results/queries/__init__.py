"""The read side of the measurement table: layers, strip chart, table and exports."""
