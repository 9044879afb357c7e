"""Refuses a parameter that a call does not take: ignored, it gives a plausible wrong answer."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import get_origin

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.models import Dependant

from windvane.models.errors import InputError
from windvane.models.field_names import RANKED
from windvane.models.topics.fields import field_spelling


def undeclared(request: Request) -> dict[str, list[str]]:
    """The parameters that the route does not declare. One that takes one value is given one."""
    declared, given = _declared(request), request.query_params
    for name in given:
        if declared.get(name) is False and len(given.getlist(name)) > 1:
            raise InputError(f"`{name}` takes one value, and is given more than once")
    return {name: given.getlist(name) for name in given if name not in declared}


async def check(request: Request) -> None:
    """A route with filters also takes each custom field by its name."""
    asks = request.scope["path"].startswith("/api/") and request.query_params
    if asks and (names := undeclared(request)):
        declared, store = _declared(request), request.app.state.service.store
        fields = await run_in_threadpool(store.fields) if "polarity" in declared else set()
        for name in names:
            if custom_field(name) not in fields:
                raise unknown("parameter", name, [*declared, *fields])


def custom_field(parameter: str) -> str:
    """The prefix is for a field whose name a call uses for something else.

    >>> custom_field("App Version"), custom_field("field.order")
    ('app_version', 'order')
    """
    return field_spelling(parameter.removeprefix("field."))


def unknown(what: str, name: str, known: Collection[str]) -> InputError:
    """
    >>> print(unknown("parameter", "sorce", ["source", "item"]))
    unknown parameter `sorce`; did you mean `source`?
    """
    field, _ = RANKED.get(name.lower().replace("_", ""), (name.lower(), 0))
    near = [field] if field in known else get_close_matches(name.lower(), known, 1)
    listed = f"the known ones are {', '.join(sorted(known))}" if known else "this call takes none"
    hint = f"did you mean `{near[0]}`?" if near else listed
    return InputError(f"unknown {what} `{name[:100]}`; {hint}")


def _declared(request: Request) -> dict[str, bool]:
    """Whether each of the route's parameters may be repeated."""
    return dict(_parameters(request.scope["route"].dependant))


def _parameters(dependant: Dependant) -> Iterator[tuple[str, bool]]:
    for each in dependant.query_params:
        yield each.alias, get_origin(each.field_info.annotation) in (list, tuple)
    for inner in dependant.dependencies:
        yield from _parameters(inner)
