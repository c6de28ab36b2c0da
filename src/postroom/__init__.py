"""Durable commands, events and business processes inside your own database."""

from postroom.admin import (
    Admin,
    DeliveryRecord,
    Erasure,
    HandlerStatus,
    ReadModelStatus,
    Status,
    TimerStatus,
    UnknownMessages,
    WorkerStatus,
)
from postroom.app import App
from postroom.blocking.bus import (
    SyncAdmin,
    SyncBus,
    SyncEventStore,
    SyncSagas,
    SyncSchedules,
    SyncSlips,
    SyncViews,
    SyncWorkflows,
    SyncWorklist,
)
from postroom.bus import Bus
from postroom.context import Behavior, Call, Context
from postroom.engine.deferrals import RetryLater
from postroom.engine.logs import LogFilter
from postroom.items.forms import InvalidAnswer
from postroom.items.hold import Hold
from postroom.items.records import WorkItem
from postroom.model.actors import Actor
from postroom.model.durations import Duration
from postroom.model.envelope import Change, Envelope, Outcome, Receipt, SendOptions
from postroom.model.errors import (
    ConfigurationError,
    Conflict,
    Failed,
    InvalidMessage,
    NotFound,
    PostroomError,
    Reject,
    Unavailable,
)
from postroom.model.messages import Command, CommandFailed, Event, Message
from postroom.model.personal import Personal, SubjectErased
from postroom.model.retry import Retry
from postroom.model.transport import Transport
from postroom.module import HandlerOptions, Module, RunOptions
from postroom.sagas.instances import SagaRecord, Sagas
from postroom.sagas.saga import Saga, handles, starts
from postroom.schedules.definition import When
from postroom.schedules.schedules import ScheduleRecord, Schedules
from postroom.slips.activity import Activity, Resume
from postroom.slips.queries import Slips
from postroom.slips.records import (
    Failure,
    Route,
    RoutingSlip,
    SlipCompleted,
    SlipEntry,
    SlipFailed,
    SlipRecord,
    Step,
)
from postroom.slips.steps import RunningSlip
from postroom.storage.drivers.adapter import Handle
from postroom.streams.aggregate import Aggregate, EventSource
from postroom.streams.object_storage import Storage
from postroom.streams.opening import open_store
from postroom.streams.store import EventStore
from postroom.views.projection import Projection
from postroom.views.view import View, Views
from postroom.wiring.folds import By, applies
from postroom.wiring.limits import Limit
from postroom.wiring.options import Keys, Names
from postroom.workflows.asks import Answer
from postroom.workflows.awaitables import Cancelled
from postroom.workflows.flow import Flow
from postroom.workflows.workflows import WorkflowRecord, Workflows
from postroom.worklist import Worklist

__all__ = [
    "Activity",
    "Actor",
    "Admin",
    "Aggregate",
    "Answer",
    "App",
    "Behavior",
    "Bus",
    "By",
    "Call",
    "Cancelled",
    "Change",
    "Command",
    "CommandFailed",
    "ConfigurationError",
    "Conflict",
    "Context",
    "DeliveryRecord",
    "Duration",
    "Envelope",
    "Erasure",
    "Event",
    "EventSource",
    "EventStore",
    "Failed",
    "Failure",
    "Flow",
    "Handle",
    "HandlerOptions",
    "HandlerStatus",
    "Hold",
    "InvalidAnswer",
    "InvalidMessage",
    "Keys",
    "Limit",
    "LogFilter",
    "Message",
    "Module",
    "Names",
    "NotFound",
    "Outcome",
    "Personal",
    "PostroomError",
    "Projection",
    "ReadModelStatus",
    "Receipt",
    "Reject",
    "Resume",
    "Retry",
    "RetryLater",
    "Route",
    "RoutingSlip",
    "RunOptions",
    "RunningSlip",
    "Saga",
    "SagaRecord",
    "Sagas",
    "ScheduleRecord",
    "Schedules",
    "SendOptions",
    "SlipCompleted",
    "SlipEntry",
    "SlipFailed",
    "SlipRecord",
    "Slips",
    "Status",
    "Step",
    "Storage",
    "SubjectErased",
    "SyncAdmin",
    "SyncBus",
    "SyncEventStore",
    "SyncSagas",
    "SyncSchedules",
    "SyncSlips",
    "SyncViews",
    "SyncWorkflows",
    "SyncWorklist",
    "TimerStatus",
    "Transport",
    "Unavailable",
    "UnknownMessages",
    "View",
    "Views",
    "When",
    "WorkItem",
    "WorkerStatus",
    "WorkflowRecord",
    "Workflows",
    "Worklist",
    "applies",
    "handles",
    "open_store",
    "starts",
]
