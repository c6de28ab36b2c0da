"""The stores: what the engine needs of a database, for SQLite and PostgreSQL.

`database` is the interface, and `sqlite` and `postgres` implement it: each commits `units` and runs `ticks`
in its own way. The other modules here run the same on both, with their SQL in the .sql file of their name.

    joining    commits in a transaction that the caller began (`using=`)
    handles    begins a transaction, and lends it to a handler or a projection
    objects    folders and buckets, for an event store that has no database
"""
