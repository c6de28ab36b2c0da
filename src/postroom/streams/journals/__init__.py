"""Where streams are kept: one interface, and its back ends."""
