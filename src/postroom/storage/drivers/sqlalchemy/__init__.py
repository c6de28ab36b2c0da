"""SQLAlchemy's sessions as handles. Each pairing with a store has a module, which imports only its driver."""
