"""The service's own tables. Each id starts with its tenant, so that no tenant can name another's rows."""

from datetime import date

from sqlalchemy import Index
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    pass


class Subscription(Base):
    __tablename__ = "subscriptions"
    __table_args__ = (Index("by_id", "tenant", "id"), Index("by_due_date", "tenant", "due_on", "id"))

    id: Mapped[str] = mapped_column(primary_key=True)  # "<tenant>/<customer>"
    tenant: Mapped[str]
    email: Mapped[str]
    cents: Mapped[int]
    status: Mapped[str] = mapped_column(default="trial")  # then active, overdue or ended
    due_on: Mapped[date]
    billing_day: Mapped[int]  # of the month: after 28 February, it may be the 31st again
    failures: Mapped[int] = mapped_column(default=0)


class Payment(Base):
    __tablename__ = "payments"

    id: Mapped[str] = mapped_column(primary_key=True)  # "<subscription>/<due date>-<attempt>"
    tenant: Mapped[str]
    subscription: Mapped[str] = mapped_column(index=True)
    cents: Mapped[int]
    status: Mapped[str] = mapped_column(default="pending")  # then failed, paid, refunding or refunded
    paid_on: Mapped[date | None] = mapped_column(index=True)
