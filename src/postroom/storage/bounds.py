"""The numbers that bound a tick, a run or a read in both stores. SQL names one as `{NAME}`."""

# Crashes after which a delivery runs alone, so that a further crash can be blamed on it.
SUSPECT = 2
# Messages that one tick routes in order. It bounds the time under the lock.
BATCH = 500
# Messages that one tick numbers on PostgreSQL. It outruns the routing, since timers and readers wait for it.
NUMBERING_BATCH = 2500
# How many of a name's last messages with a priority of their own are checked for one that is unrouted.
PRIORITY_PROBES = 100
# The most deliveries in a run, and the rounds after which the search for its waiters stops.
MAX_RUN, RUN_ROUNDS = 10_000, 100
# The fewest pure deliveries that are worth a run, and the most lines that one tick begins runs on.
SHORTEST_RUN, RUN_LINES = 4, 64
# The most claims with waiters in a tick that joins crossing lines into runs. More are quicker side by side.
RUN_WIDTH = 8
# How many of a waiter's lines a tick looks at first. One with many keys is mostly blocked on those already.
FIRST_LINES = 3
# Deliveries of a run, or lanes served together, that count as one visit. It bounds a tick's time and reply.
PER_VISIT = 8
# The low bits of a lane's id. Lanes that may share a run, which are its kin, agree in all the others.
LANE_BITS = 30
# Visits to lanes in one tick, and limits that it looks at.
VISITS = 128
# A handler leaves one of a worker's slots to the others for every so many that it has.
SHARE = 16
# Microseconds for which a limit keeps its room for the lanes that it has opened, which others may run.
OFFER = 250_000
# Payload bytes after which a read stops, and that a run of several deliveries stays within.
BATCH_BYTES = 8 * 1024 * 1024
# Payload bytes up to which a handler may claim even if others have used up the worker's.
HANDLER_BYTES = 1024 * 1024
# Seconds that a timer which has waited out its cap is given to start, before a later one may replace it.
START_GRACE = 1
# Characters of a message's digest that stand for its content. Any more are its delay or time, as given.
DIGEST_LENGTH = 32
# Seconds by which a due time may be before, or after, a message's creation plus its delay. They apply only
# to a repeat of a message whose delay is not on record, such as one of format 1.
CLOCK_SKEW, SENDER_LATENCY, HANDLER_LATENCY = 5, 60, 3600
