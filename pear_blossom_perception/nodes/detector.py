"""The `detector` node: a lifecycle node that activates itself."""

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from ..canopy.pipeline import Pipeline
from ..canopy.settings import DetectorSettings
from ..errors import InputError
from .camera_feed import CameraFeed, Outputs
from .diagnostics import WARN, Health, publish_diagnostics
from .parameters import NODE_OPTIONS, declare

_SUCCESS = TransitionCallbackReturn.SUCCESS


class DetectorNode(LifecycleNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, **NODE_OPTIONS)
        self._settings = declare(self, DetectorSettings)
        # Loaded here the first time, as rclpy swallows the cause of a failed transition.
        self._pipeline: Pipeline | None = Pipeline(self._settings)
        self._feed: CameraFeed | None = None
        self._outputs = Outputs(self)
        self._refuse_invalid_transitions()
        publish_diagnostics(self, self._health)
        runtime = self._pipeline.runtime.name
        self.trigger_configure()
        self.trigger_activate()
        self.get_logger().info(f"running {self._settings.model} on {runtime}")

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._pipeline = self._pipeline or Pipeline(self._settings)
        except InputError as error:
            self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        return _SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._pipeline
        self._feed = CameraFeed(self, self._pipeline, self._outputs)
        return _SUCCESS

    def on_deactivate(self, state: LifecycleState | None) -> TransitionCallbackReturn:
        if self._feed:
            self._feed.close()
            self._feed = None
        return _SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._pipeline = None
        return self.on_deactivate(state)

    on_shutdown = on_cleanup

    def destroy_node(self) -> None:
        self.on_deactivate(None)
        super().destroy_node()

    def _health(self) -> Health:
        return self._feed.health() if self._feed else Health(WARN, "not active", {})

    def _refuse_invalid_transitions(self) -> None:
        """rclpy lets the error out of `spin`, which would end the node."""
        change_state = self._service_change_state.callback

        def guarded(
            request: ChangeState.Request, response: ChangeState.Response
        ) -> ChangeState.Response:
            try:
                return change_state(request, response)
            except RuntimeError:
                return ChangeState.Response(success=False)

        self._service_change_state.callback = guarded
