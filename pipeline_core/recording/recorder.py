"""The observer that writes a Trace."""

from pipeline_core.recording.datasets import DatasetRecorder
from pipeline_core.recording.regrouping import RegroupingRecorder
from pipeline_core.recording.threaded import ThreadedRecorder
from pipeline_core.recording.trace import Step, Trace


class Recorder(ThreadedRecorder, DatasetRecorder, RegroupingRecorder):
    def finish(self, outcome: str, line: int | None) -> Trace:
        """Close the Trace with a step that says how the program ended."""
        self.amend()
        steps = self.trace.steps
        if outcome != "ok" and steps[-1].kind not in ("hung", "hung_unstarted", "revealed"):
            steps.append(Step("raised", line or 0, {"error": outcome}))
        steps[-1].printed = self.output.tell()
        return self.trace
