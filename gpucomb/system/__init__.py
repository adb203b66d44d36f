"""What gpucomb asks of the machine."""
