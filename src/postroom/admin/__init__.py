"""What an operator can see and do."""

from postroom.admin.admin import Admin
from postroom.admin.erasure.eraser import Erasure
from postroom.admin.records import DeliveryRecord
from postroom.admin.status import (
    HandlerStatus,
    ReadModelStatus,
    Status,
    TimerStatus,
    UnknownMessages,
    WorkerStatus,
)

__all__ = [
    "Admin",
    "DeliveryRecord",
    "Erasure",
    "HandlerStatus",
    "ReadModelStatus",
    "Status",
    "TimerStatus",
    "UnknownMessages",
    "WorkerStatus",
]
