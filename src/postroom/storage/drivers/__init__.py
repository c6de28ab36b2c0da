"""Database drivers: the handles that user code is given, and the transactions that `using=` joins.

`sqlite3`, `psycopg`, `sqlalchemy` and `django` each serve both for one driver. They implement `adapter`, and
`kinds` loads them on first use. `pool` runs the handles' transactions, and `joining` writes in a caller's.
"""
