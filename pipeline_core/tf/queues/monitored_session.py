"""Sessions that initialise variables and start the queue runners by themselves."""

from typing import Any, Self

from pipeline_core.engine.errors import OutOfRangeError, failure
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export, refuse
from pipeline_core.tf.graphs import get_default_graph
from pipeline_core.tf.queues.coordinator import Coordinator, start_queue_runners
from pipeline_core.tf.runtime import current
from pipeline_core.tf.session import RunOptions, Session
from pipeline_core.tf.tensors.variables import (
    global_variables_initializer,
    local_variables_initializer,
)


class _SessionManager(Exposed):
    """What MonitoredSession and Supervisor share. Making one finalizes the graph."""

    def __init__(self) -> None:
        current().require_graph(RuntimeError)
        self.coord, self.graph = Coordinator(), get_default_graph()
        state = self.graph.state
        if not (state.finalized and state.initializers):
            state.initializers = [global_variables_initializer(), local_variables_initializer()]
        self.graph.finalize()

    def open(self, config: Any) -> Session:
        session = Session(graph=self.graph, config=config)
        for initializer in self.graph.state.initializers:
            session.run(initializer)
        start_queue_runners(session, self.coord)
        return session

    def stop(self) -> None:
        self.coord.request_stop()
        self.coord.join()


class MonitoredSession(_SessionManager):
    NAMES = ("run", "should_stop", "close", "graph")

    def __init__(self, config: Any) -> None:
        self._was_finalized = current().graph.finalized
        super().__init__()
        self._session = self.open(config)

    def run(
        self,
        fetches: Any,
        feed_dict: dict[Any, Any] | None = None,
        options: RunOptions | None = None,
    ) -> Any:
        if self._session.closed:
            raise failure(AttributeError, "the session is closed")
        return self._session.run(fetches, feed_dict, options)

    def should_stop(self) -> bool:
        if not self._session.closed:
            self.coord.raise_requested_exception()
        return self._session.closed or self.coord.identity in current().world.stop_requests

    def close(self) -> None:
        if self._session.closed:
            raise failure(RuntimeError, "the session is already closed")
        try:
            self.stop()
        finally:
            self._session.close()
            self.graph.state.finalized = self._was_finalized

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is None or isinstance(error, Exception):
            self.close()
        return kind in (OutOfRangeError, StopIteration)


@export(v1="train.MonitoredSession")
def monitored_session(session_creator: Any = None, hooks: Any = None) -> MonitoredSession:
    refuse(session_creator=session_creator, hooks=hooks or None)
    return MonitoredSession(None)


@export(v1="train.MonitoredTrainingSession train.SingularMonitoredSession")
def monitored_training_session(*, hooks: Any = None, config: Any = None) -> MonitoredSession:
    refuse(hooks=hooks or None)
    return MonitoredSession(config)


@export(v1="train.Supervisor")
class Supervisor(_SessionManager):
    NAMES = ("managed_session", "should_stop", "request_stop", "stop", "coord")

    def __init__(self, *, logdir: Any = None) -> None:
        refuse(logdir=logdir)
        super().__init__()
        self.should_stop, self.request_stop = self.coord.should_stop, self.coord.request_stop

    def managed_session(self, master: Any = "", config: Any = None) -> "_ManagedSession":
        refuse(master=master or None)
        return _ManagedSession(self, config)


class _ManagedSession(Exposed):
    def __init__(self, supervisor: Supervisor, config: Any) -> None:
        self._supervisor, self._config = supervisor, config

    def __enter__(self) -> Session:
        if self._supervisor.coord.joined:
            self._supervisor.__init__()  # type: ignore[misc]
        self._session = self._supervisor.open(self._config)
        return self._session

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is not None and not isinstance(error, Exception):
            return False
        try:
            self._supervisor.coord.stop_for(error)
            self._supervisor.stop()
        except Exception as raised:
            if raised is not error:
                raise
            return False
        finally:
            self._session.close()
        return True
