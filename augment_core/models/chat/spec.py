"""What is asked of a model, and what comes back."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

Finish = Literal["complete", "cut off", "refused", "server fault"]


class Request(NamedTuple):
    """One sample from a chat model. Every field enters the cache's key."""

    instruction: str  # ours; users' text goes only in `message`
    shown: tuple[tuple[str, str], ...]  # worked examples: a message, and the right reply
    message: str
    seed: int
    max_tokens: int
    temperature: float

    def chat(self, *, system_role: bool = True) -> list[dict[str, str]]:
        """The turns. Where a model has no system role, the instruction opens the first one."""
        turns = []
        for message, reply in self.shown:
            turns += [("user", message), ("assistant", reply)]
        turns.append(("user", self.message))
        if system_role:
            turns.insert(0, ("system", self.instruction))
        else:
            turns[0] = ("user", f"{self.instruction}\n\n{turns[0][1]}")
        return [{"role": role, "content": content} for role, content in turns]


class Reply(NamedTuple):
    text: str
    finish: Finish = "complete"


def without_thoughts(text: str) -> str:
    """A reasoning model's answer. Its chat template may have opened the thoughts for it."""
    text = text.rpartition("</think>")[2].rpartition("<|channel|>final<|message|>")[2]
    return text.partition("<think>")[0].partition("<|channel|>")[0].strip()


class Backend(Protocol):
    def generate(self, requests: Sequence[Request], keep: Callable[[Request, Reply], None]) -> None:
        """Hand each reply to `keep` as it arrives, in the caller's thread."""
