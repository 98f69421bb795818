"""Settings: the weekly mail, the account that sends mail, search, and the model."""

import re
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from counterhand.core.errors import CounterhandError, explain
from counterhand.owner.console.screens.job import started
from counterhand.owner.console.tasks import importing, upkeep
from counterhand.owner.console.view import View, see
from counterhand.settings.loading import Settings
from counterhand.settings.writing import Values, change_settings, with_values
from counterhand.shoppers.mail.channels import configured_channel

_MAIL_FIELDS = ("sender", "host", "username", "security")
# Whether private orders may go to another machine is left to the settings file.
_MODEL_FIELDS = ("provider", "name", "base_url")


async def overview(view: View, problem: str = "") -> Response:
    settings = view.shop.settings
    values = {
        **settings.mail.model_dump(include=set(_MAIL_FIELDS)),
        **settings.model.model_dump(include=set(_MODEL_FIELDS)),
        "port": settings.mail.port or "",
        "email": settings.owner.email,
        "synonyms": "\n".join(" = ".join(group) for group in settings.catalog.synonyms),
        "private_tags": "\n".join(settings.catalog.private_tags),
    }
    return view.page(
        "settings.html",
        400 if problem else 200,
        problem=problem,
        settings=settings,
        # After a mistake, the form has what was typed. The password is in no page.
        values=values | {name: view.sent(name) for name in values if name in view.form},
        model_state=await run_in_threadpool(view.shop.questions.model_state, settings),
    )


async def save(view: View) -> Response:
    """Each form names its part. A second button also starts a job, such as a test message."""
    shop, part = view.shop, view.sent("part")
    try:
        values = _values(view, part)
        if part == "mail":
            _check_mail(with_values(shop.settings, values))
        change_settings(shop.home, values)
        shop.follow_settings()
        if view.sent("send") and not shop.settings.can_send:
            raise CounterhandError("Nothing can be sent until you fill in the account that sends it.")
        if view.sent("send") and part == "digest" and not shop.settings.owner.email:
            raise CounterhandError("Fill in the address that it goes to.")
    except CounterhandError as error:
        return await overview(view, explain(error))
    if not view.sent("send"):
        return see("/settings", saved=part)
    if part == "digest":
        return await started(view, "Sending your weekly mail", upkeep.send_digest)
    return await started(view, "Sending a test message", partial(upkeep.send_test, shop.settings.owner.email))


def _values(view: View, part: str) -> Values:
    if part == "digest":
        return {"owner": {"email": view.sent("email")}}
    if part == "synonyms":
        return {"catalog": {"synonyms": view.sent_lines("synonyms")}}
    if part == "model":
        return {"model": {name: view.sent(name) for name in _MODEL_FIELDS}}
    if part != "mail":
        raise CounterhandError("That form is not one of this page's.")
    earlier, port = view.shop.settings.mail, view.sent("port")
    mail: dict[str, object] = {name: view.sent(name) for name in _MAIL_FIELDS}
    # Providers often write the two together, as smtp.example.com:587.
    if together := re.fullmatch(r"([^:]+):(\d+)", view.sent("host")):
        mail["host"], port = together.groups()
    mail["port"] = int(port) if port.isdecimal() else port
    # A stored password is never sent to another server, or for another user.
    is_same_account = (mail["host"], mail["username"]) == (earlier.host, earlier.username)
    if view.sent("password") or not is_same_account:
        mail["password"] = view.sent("password")
    return {"mail": mail}


def _check_mail(settings: Settings) -> None:
    mail = settings.mail
    if bool(mail.host) != bool(mail.sender):
        raise CounterhandError("Fill in both the address that mail comes from and the mail server.")
    if mail.host and mail.username and not mail.password:
        raise CounterhandError("Fill in the password of that user.")
    configured_channel(settings)


async def keep_tags_private(view: View) -> Response:
    """The form has all such tags, or else one more."""
    tags = view.sent_lines("private_tags")
    if tag := view.sent("tag"):
        tags = list(dict.fromkeys([*view.shop.settings.catalog.private_tags, tag]))
    return await started(view, "Keeping tags out of search", partial(importing.keep_tags_private, tags))
