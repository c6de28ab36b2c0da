"""What only the console reads, a bounded page at a time."""
