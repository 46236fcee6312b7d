"""The savings in a trial's training loop change nothing that the model learns."""

import copy

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
from augment_core.trial.embeddings import only_used_embeddings  # noqa: E402
from augment_core.trial.padding import LAYERS_OF, add_gradient  # noqa: E402

HEADS = {
    "tags": transformers.AutoModelForTokenClassification,
    "classes": transformers.AutoModelForSequenceClassification,
}


def tiny(kind, head):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=60, intermediate_size=32, hidden_dim=32, initializer_range=0.3, **sizes
    )
    return HEADS[head].from_config(config).eval()


def batch_for(model, head):
    mask = (torch.arange(200) < torch.tensor([[200], [3], [90], [5], [170], [40]])).long()
    ids = torch.randint(5, 50, mask.shape).masked_fill(mask == 0, model.config.pad_token_id)
    labels = {
        "tags": {"labels": (ids % 2).masked_fill(mask == 0, -100)},
        "classes": {"labels": ids[:, 0] % 2},
    }
    return {"input_ids": ids, "attention_mask": mask, **labels[head]}


def gradients(model):
    found = [weights.grad for weights in model.parameters()]
    model.zero_grad()
    return found


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("kind", [*LAYERS_OF, "albert"])  # albert's parts stay padded
def test_a_batch_in_parts_has_the_whole_batchs_loss_and_gradient(kind, head):
    model = tiny(kind, head)
    batch = batch_for(model, head)
    loss = model(**batch).loss
    loss.backward()
    expected = gradients(model)
    assert add_gradient(model, batch) == pytest.approx(loss.item(), abs=1e-5)
    torch.testing.assert_close(gradients(model), expected, atol=1e-4, rtol=1e-3)


def test_training_only_the_used_embeddings_gives_the_same_model():
    whole = tiny("bert", "tags")
    spared, batch = copy.deepcopy(whole), batch_for(whole, "tags")

    def train(model):
        torch.manual_seed(1)
        optimizer = torch.optim.AdamW(model.parameters(), 0.01, weight_decay=0)
        for _ in range(3):
            add_gradient(model.train(), batch)
            optimizer.step()
            optimizer.zero_grad()

    train(whole)
    with only_used_embeddings(spared, set(batch["input_ids"].unique().tolist())):
        train(spared)
    torch.testing.assert_close(spared.state_dict(), whole.state_dict())
