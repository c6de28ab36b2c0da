"""Rows inserted through SQLAlchemy's ORM: by a batch handler, and by a plain loop."""

from contextlib import contextmanager

from sqlalchemy import create_engine, func, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from benchmarks.itself.probes import Probe
from postroom import App

BATCH = 100


class Base(DeclarativeBase):
    pass


class Reading(Base):
    __tablename__ = "readings"

    id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int]


def make_app(seen):
    app = App("bench")

    @app.handler(batch=BATCH)
    def insert(commands: list[Probe], session: Session):
        for command in commands:
            session.add(Reading(number=command.number))
            seen.append(command.number)

    return app


@contextmanager
def table(url):
    """An engine on the bus's database, in which it has made the table."""
    engine = create_engine(url.replace("postgresql://", "postgresql+psycopg://", 1))
    try:
        Base.metadata.create_all(engine)
        yield engine
    finally:
        engine.dispose()


def commit_each(engine, turns):
    """Inserts and commits a row for each turn, and returns how many."""
    total = 0
    with Session(engine) as session:
        for total, _ in enumerate(turns, 1):
            session.add(Reading(number=total))
            session.commit()
    return total


def numbers(engine):
    with Session(engine) as session:
        return session.scalars(select(Reading.number)).all()


def count(engine):
    with Session(engine) as session:
        return session.scalar(select(func.count()).select_from(Reading))
