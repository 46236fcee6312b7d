"""The savings in the training loop change nothing that the model learns."""
# ruff: noqa: F401, F811  (pytest finds the imported fixtures by name)

import copy

import pytest

from trials import trial_models

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
from augment_core.learning.embeddings import only_used_embeddings  # noqa: E402
from augment_core.learning.padding import LAYERS_OF, add_gradient  # noqa: E402
from augment_core.models.heads import KIND_OF_HEAD, head_class  # noqa: E402
from augment_core.models.heads.spec import HeadSpec, Lesson  # noqa: E402

LENGTHS = (200, 3, 90, 5, 170, 40)


def tiny(kind, name, models):
    torch.manual_seed(0)
    folder = models / ("t5" if kind == "t5" else "bert")
    config = transformers.AutoConfig.from_pretrained(folder)
    if kind != "t5":
        sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
        sizes |= {"vocab_size": config.vocab_size, "intermediate_size": 32, "hidden_dim": 32}
        tags = {0: "start", 1: "end"} if name == "answering" else {0: "O", 1: "B-X", 2: "I-X"}
        config = transformers.AutoConfig.for_model(
            kind, initializer_range=0.3, pad_token_id=0, id2label=tags, **sizes
        )
    model = getattr(transformers, f"AutoModelFor{KIND_OF_HEAD[name]}").from_config(config)
    spec = HeadSpec(name, 256, labels=("X", "Y", "Z"), longest_output=64)
    head = head_class(name)(spec, str(folder), model.eval())
    head.tokenizer.model_input_names = ["input_ids", "attention_mask"]
    return head


def lessons_for(name):
    for length in LENGTHS:
        words = (["the", "of", "and", "[PAD]"] * length)[:length]
        if name == "tagging":
            yield Lesson(words, [(0, 2, "X")])
        else:
            companion = " ".join(words[: length // 4 + 1])
            yield Lesson(" ".join(words), [(4, 6, 0)], companion, ("XY"[length % 2],))


def gradients(model):
    found = [weights.grad for weights in model.parameters()]
    model.zero_grad()
    return found


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        # albert's parts stay padded
        *((kind, name) for kind in (*LAYERS_OF, "albert") for name in ("tagging", "classifying")),
        *((kind, "answering") for kind in ("bert", "roberta", "albert")),
        ("t5", "summarizing"),
    ],
)
def test_a_batch_in_parts_has_the_whole_batchs_loss_and_gradient(kind, name, trial_models):
    head = tiny(kind, name, trial_models)
    batch = head.features(list(lessons_for(name)))
    loss = head.loss(batch)
    loss.backward()
    expected = gradients(head.model)
    assert add_gradient(head.model, batch, head.loss).item() == pytest.approx(loss.item(), abs=1e-4)
    torch.testing.assert_close(gradients(head.model), expected, atol=1e-4, rtol=1e-3)


def test_an_answer_s_loss_is_the_same_alone_and_beside_longer_rows(trial_models):
    head, lessons = tiny("bert", "answering", trial_models), list(lessons_for("answering"))
    alone = [head.loss(head.features([lesson])).item() for lesson in lessons]
    assert head.loss(head.features(lessons)).item() == pytest.approx(sum(alone) / 6, abs=1e-4)


def test_training_only_the_used_embeddings_gives_the_same_model(trial_models):
    whole = tiny("bert", "tagging", trial_models)
    spared, batch = copy.deepcopy(whole), whole.features(list(lessons_for("tagging")))

    def train(head):
        torch.manual_seed(1)
        optimizer = torch.optim.AdamW(head.model.parameters(), 0.01, weight_decay=0)
        for _ in range(3):
            add_gradient(head.model.train(), batch, head.loss)
            optimizer.step()
            optimizer.zero_grad()

    train(whole)
    with only_used_embeddings(spared.model, set(batch["input_ids"].unique().tolist())):
        train(spared)
    torch.testing.assert_close(spared.model.state_dict(), whole.model.state_dict())
