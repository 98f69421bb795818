"""Where a snapshot's data may go: a demo anywhere, and a private one only to the owner's own machines."""

from collections.abc import Callable

from counterhand.core.errors import CounterhandError
from counterhand.owner.ask.errors import UnknownPlaceError
from counterhand.owner.ask.models.chat import ChatModel

_OR_ELSE = (
    "Without --agent, model.allow_hosted_planning = true lets that model plan from your questions alone. "
    "To try it on made-up orders, run `counterhand demo` or `counterhand eval`."
)


class DataPolicy:
    """`label` tells what is being served now. Anything but "demo" is private.

    `allows_any_model` is only for a conversation that sends the model none of the data.
    """

    def __init__(self, model: ChatModel, label: Callable[[], str], *, allows_any_model: bool = False) -> None:
        self._allows_any_model = allows_any_model
        self._model = model
        self._label = label
        self._has_sent = False
        # For good: a conversation keeps what it read of a snapshot that has since been replaced.
        self.is_private = False

    def objection(self) -> str | None:
        """Why this model may not read private data, and what to do about it."""
        if self._allows_any_model:
            return None
        endpoint, name = self._model.endpoint, self._model.settings.name
        if not endpoint.is_own:
            return (
                f"{endpoint.host} is not this machine. Set model.base_url to a model that runs here or, if "
                f"{endpoint.host} is a machine of your own, list it in model.own_hosts."
            )
        try:
            remote = self._model.remote_host()
        except UnknownPlaceError as error:
            return str(error)
        if remote:
            return (
                f"Ollama would pass them on to {remote}, to run {name} there. Set model.name to a model that "
                "`ollama pull` has downloaded, and start Ollama with OLLAMA_NO_CLOUD=1."
            )
        return None

    def saw(self, label: object) -> None:
        self.is_private = self.is_private or label != "demo"

    def check(self) -> None:
        """Call it before every request to the model."""
        self.saw(self._label())
        if self.is_private and (objection := self.objection()):
            what = "The orders now served are" if self._has_sent else "These orders are"
            raise CounterhandError(f"{what} private, and none was sent: {objection} {_OR_ELSE}")

    def clear_for_sending(self) -> bool:
        """Returns whether the request must be pinned to a local model."""
        self.check()
        self._has_sent = True
        return self.is_private and not self._allows_any_model
