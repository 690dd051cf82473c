"""Who may call what. Every route states its rule with `@allow`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from artglance_server import limits
from artglance_server.runtime.authenticator import Access

__all__ = ["Access", "Rule", "allow", "rule_of"]

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


@dataclass(frozen=True)
class Rule:
    access: Access
    body_bytes: int


def allow(access: Access, body_bytes: int = limits.JSON_BYTES) -> Callable[[Endpoint], Endpoint]:
    """State who may call an endpoint, and the largest body that it takes."""

    def mark(endpoint: Endpoint) -> Endpoint:
        endpoint.rule = Rule(access, body_bytes)  # type: ignore[attr-defined]
        return endpoint

    return mark


def rule_of(endpoint: Callable[..., Any]) -> Rule:
    rule: Rule | None = getattr(endpoint, "rule", None)
    if rule is None:
        raise RuntimeError(f"{endpoint.__qualname__} must say who may call it, with @allow.")
    return rule
