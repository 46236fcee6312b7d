"""The back end that generates in this process, with transformers."""

from collections.abc import Callable, Sequence
from typing import Any

from augment_core.base.errors import Option, RunError
from augment_core.models.chat.spec import Reply, Request
from augment_core.models.pretrained import load

_BATCH = 8
_TOP_K = 40


class LocalModel:
    def __init__(self, name: str) -> None:
        try:
            self._tokenizer, self._model = load(name, None, Option("--llm"))
        except RunError as error:
            hint = " For a model on a server, also give "
            raise RunError(error, hint, Option("--llm-url"), ".") from error
        self._encodes_apart = self._model.config.is_encoder_decoder
        if not self._encodes_apart:
            if not self._tokenizer.chat_template:
                raise RunError(
                    Option("--llm", name),
                    " has no chat template, so it would not follow instructions. "
                    "Choose a model with Instruct or Chat in its name.",
                )
            self._tokenizer.padding_side = "left"
        if self._tokenizer.pad_token is None:
            self._tokenizer.pad_token = self._tokenizer.eos_token
        own = self._model.generation_config
        ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
        self._ends = {self._tokenizer.eos_token_id, *ends} - {None}
        # Only the model's own tokens are kept. Its other settings, such as a repetition penalty,
        # would punish the very words that a rewrite must copy.
        self._model.generation_config = type(own)(
            bos_token_id=own.bos_token_id,
            decoder_start_token_id=own.decoder_start_token_id,
            forced_bos_token_id=own.forced_bos_token_id,
            eos_token_id=sorted(self._ends),
            pad_token_id=self._tokenizer.pad_token_id,
        )

    def generate(self, requests: Sequence[Request], keep: Callable[[Request, Reply], None]) -> None:
        by_length = sorted(requests, key=lambda request: len(request.message))
        for start in range(0, len(by_length), _BATCH):
            batch = by_length[start : start + _BATCH]
            try:
                replies = self._replies(batch)
            except RuntimeError as error:  # such as running out of memory
                cause = str(error).partition("\n")[0]
                raise RunError("The ", Option("--llm"), f" model failed: {cause}") from error
            for request, reply in zip(batch, replies, strict=True):
                keep(request, reply)

    def _replies(self, requests: Sequence[Request]) -> list[Reply]:
        encoded = self._tokenizer(
            [self._prompt(request) for request in requests],
            add_special_tokens=self._encodes_apart,  # a chat template has its own
            padding=True,
            return_tensors="pt",
            return_token_type_ids=False,
        ).to(self._model.device)
        made = self._model.generate(
            **encoded,
            max_new_tokens=max(request.max_tokens for request in requests),
            do_sample=False,
            num_beams=1,
            logits_processor=[_sampler(requests)],
        )
        given = 1 if self._encodes_apart else encoded["input_ids"].shape[1]
        replies = []
        for request, tokens in zip(requests, made[:, given:].tolist(), strict=True):
            tokens = tokens[: request.max_tokens]
            text = self._tokenizer.decode(tokens, skip_special_tokens=True)
            replies.append(Reply(text, "cut off" if self._ends.isdisjoint(tokens) else "complete"))
        return replies

    def _prompt(self, request: Request) -> str:
        from jinja2 import TemplateError

        message = request.message
        for token in self._tokenizer.added_tokens_decoder.values():
            if token.special:  # users' text must not be able to end its turn
                message = message.replace(token.content, " ")
        request = request._replace(message=message)
        if self._encodes_apart:
            return "\n\n".join(turn["content"] for turn in request.chat())
        try:
            return self._templated(request.chat())
        except TemplateError:
            return self._templated(request.chat(system_role=False))

    def _templated(self, chat: list[dict[str, str]]) -> str:
        prompt: str = self._tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        return prompt


def _sampler(requests: Sequence[Request]) -> Callable[[Any, Any], Any]:
    """Samples each row with its own seed, whatever shares its batch.

    The largest score after adding Gumbel noise is a sample, so the model can decode greedily.
    """
    import torch

    generators = [torch.Generator().manual_seed(request.seed) for request in requests]
    temperatures = torch.tensor([[request.temperature] for request in requests])

    def add_noise(_tokens: Any, scores: Any) -> Any:
        best, tokens = scores.topk(min(_TOP_K, scores.shape[1]))
        waits = torch.stack(
            [torch.empty(best.shape[1]).exponential_(generator=one) for one in generators]
        )
        noisy = best - (temperatures * waits.log()).to(best)
        return torch.full_like(scores, -torch.inf).scatter(1, tokens, noisy)

    return add_noise
