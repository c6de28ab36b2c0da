"""Database drivers: the handles that user code is given, and the transactions that `using=` joins."""
