"""The stores: what the engine needs of a database, for SQLite and PostgreSQL.

queue      every write to the queue's tables; `committer` groups the commits
progress   reads of the queue, as `log` and `documents` are of messages and process state
rows       every row that crosses between Python and SQL
bounds     the numbers that bound a tick, a run or a read
queries    loads the .sql file beside a module, for either dialect
database   the interface of a store, which `sqlite` and `postgres` implement
drivers    commits in a transaction that user code has too: handles, and `using=`
objects    folders and buckets, for an event store that has no database
"""
