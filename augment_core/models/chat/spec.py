"""What is asked of a model, and what comes back."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

Finish = Literal["complete", "cut off", "refused"]


class Request(NamedTuple):
    """One sample from a chat model. Every field enters the cache's key."""

    instruction: str  # ours; users' text goes only in `message`
    shown: tuple[tuple[str, str], ...]  # worked examples: a message, and the right reply
    message: str
    seed: int
    max_tokens: int
    temperature: float

    @property
    def chat(self) -> list[dict[str, str]]:
        turns = [("system", self.instruction)]
        for message, reply in self.shown:
            turns += [("user", message), ("assistant", reply)]
        turns.append(("user", self.message))
        return [{"role": role, "content": content} for role, content in turns]


class Reply(NamedTuple):
    text: str
    finish: Finish = "complete"


class Backend(Protocol):
    def generate(self, requests: Sequence[Request], keep: Callable[[Request, Reply], None]) -> None:
        """Hand each reply to `keep` as it arrives, in the caller's thread."""
